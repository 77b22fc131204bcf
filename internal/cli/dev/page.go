package dev

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// PrepareClient builds the TypeScript client in the folder web of a checkout, as its source is now. npm installs
// nothing for a package that it links to, so this installs the tools that build it.
func PrepareClient(ctx context.Context, web string) error {
	if needsInstall(web, "package-lock.json") {
		if err := npm(ctx, web, "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
			return err
		}
	}
	return npm(ctx, web, "run", "build")
}

// installPage brings a page's packages up to date.
func installPage(ctx context.Context, page string, c *console) error {
	path := filepath.Join(page, "package.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var manifest struct{ Dependencies map[string]string }
	if err := json.Unmarshal(text, &manifest); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if client, linked := strings.CutPrefix(manifest.Dependencies["tactus-netcode"], "file:"); linked && !strings.HasSuffix(client, ".tgz") {
		if !filepath.IsAbs(client) {
			client = filepath.Join(page, client)
		}
		if !exists(client) {
			return fmt.Errorf("%s takes tactus-netcode from %s, which is not there", path, client)
		}
		if err := PrepareClient(ctx, client); err != nil {
			return err
		}
	}
	if !needsInstall(page, "package.json") {
		return nil
	}
	c.say("Installing the page's packages.")
	return npm(ctx, page, "install", "--include=dev", "--no-audit", "--no-fund")
}

// needsInstall reports whether npm has not finished an installation in dir since the list of packages changed.
func needsInstall(dir, list string) bool {
	installed, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json"))
	if err != nil {
		return true
	}
	listed, err := os.Stat(filepath.Join(dir, list))
	return err != nil || listed.ModTime().After(installed.ModTime())
}

func npm(ctx context.Context, dir string, args ...string) error {
	if _, err := runTool(ctx, dir, "npm", args...); err != nil {
		return fmt.Errorf("npm %s, in %s: %w", args[0], dir, err)
	}
	return nil
}

// servePage runs Vite behind an upstream, until ctx ends or Vite does.
func servePage(ctx context.Context, page string, behind *upstream, c *console) error {
	if err := installPage(ctx, page, c); err != nil {
		return err
	}
	script := filepath.Join(page, "node_modules", "vite", "bin", "vite.js")
	if !exists(script) {
		return fmt.Errorf("the page needs Vite: run `npm install --save-dev vite` in %s", page)
	}
	port, err := freePort("127.0.0.1")
	if err != nil {
		return err
	}
	vite, err := start(page, c.writer("page"), "node", script,
		"--host=127.0.0.1", "--port="+port, "--strictPort", "--logLevel=warn", "--clearScreen=false")
	if err != nil {
		return fmt.Errorf("start Vite: %w", err)
	}
	defer vite.stop()
	addr := "127.0.0.1:" + port
	if err := vite.awaitListening(ctx, addr); err != nil {
		return fmt.Errorf("start Vite: %w", err)
	}
	behind.set(addr)
	select {
	case <-ctx.Done():
		return nil
	case <-vite.ended():
		return fmt.Errorf("the page's server, Vite, has stopped (%s)", vite.outcome())
	}
}
