//go:build !js

package transport

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quic-go/quic-go"
)

const (
	// connectionIDSize makes even an idle client's packets longer than 42 bytes, up to which quic-go sends no reset.
	// It also puts a connection's ID, without which a key is useless, beyond guessing.
	connectionIDSize = 16
	secretSize       = 32
	// bootIDFile holds a random number that Linux draws as it starts.
	bootIDFile = "/proc/sys/kernel/random/boot_id"
)

// resetKey returns the key with which a server tells the clients of its last run that their connections are gone (RFC
// 9000, section 10.3). It is the same after a crash. Any server with that key could be made to end this one's
// connections, so it depends on the machine's name and on the addresses, which no two live servers share.
func resetKey(bound, public string) (*quic.StatelessResetKey, error) {
	secret, err := lastingSecret()
	if err != nil {
		return nil, err
	}
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, secret)
	_, _ = fmt.Fprintf(mac, "%q %q %q", machine, bound, public)
	return (*quic.StatelessResetKey)(mac.Sum(nil)), nil
}

// lastingSecret prefers a file that only this user can read. A service with no home, or on a read-only disk, makes do
// with the boot ID, which only programs on the same machine can read.
func lastingSecret() ([]byte, error) {
	secret, fileErr := storedSecret()
	if fileErr == nil {
		return secret, nil
	}
	secret, err := os.ReadFile(bootIDFile)
	if err != nil {
		return nil, errors.Join(fileErr, err)
	}
	return secret, nil
}

func storedSecret() ([]byte, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	name := filepath.Join(cache, "tactus", "reset-secret")
	if secret, err := os.ReadFile(name); err == nil && len(secret) == secretSize {
		return secret, nil
	}
	if err := writeSecret(name); err != nil {
		return nil, err
	}
	// Of servers that start together, the last to write decides.
	return os.ReadFile(name)
}

// writeSecret renames the file into place, so that nobody reads half of it.
func writeSecret(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	secret := make([]byte, secretSize)
	_, _ = rand.Read(secret)
	draft := name + "." + rand.Text()
	defer func() { _ = os.Remove(draft) }()
	if err := os.WriteFile(draft, secret, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, name)
}
