package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A rig is what the cells of one run share.
type rig struct {
	warmUp, window time.Duration
	node, bun      string
	before         string // the server of an earlier build, or empty
	dir            string // holds the servers' binaries
	pem            string // a certificate for loopback, and its key
	roots          *x509.CertPool
}

// prepare builds the Go servers and makes the certificate, in dir.
func (r *rig) prepare(ctx context.Context, dir string) error {
	build := exec.CommandContext(ctx, "go", "-C", "bench", "build", "-o", dir, "./tactus", "./floor")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the servers: %w\n%s", err, out)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: time.Now(), NotAfter: time.Now().Add(24 * time.Hour)}
	template.Subject.CommonName = "bench"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	both := slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))
	r.dir = dir
	r.pem = filepath.Join(dir, "loopback.pem")
	r.roots = x509.NewCertPool()
	r.roots.AppendCertsFromPEM(both)
	return os.WriteFile(r.pem, both, 0o600)
}
