//go:build !js

package transport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"sync"
	"time"
)

// A certificate is published for one period and served for the next. With the
// allowance for wrong clocks at both ends that is 13 days; browsers take 14 at most.
const (
	rotationPeriod = 5 * 24 * time.Hour
	clockAllowance = 36 * time.Hour
)

// certificates makes and rotates those that clients trust by hash. The next is
// published beside the current one, so hashes fetched just before a rotation still work.
type certificates struct {
	mu            sync.Mutex
	since         time.Time // the start of the period
	current, next *tls.Certificate
}

// at returns the certificate to serve and the hashes to publish.
func (c *certificates) at(now time.Time) (*tls.Certificate, [][]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Validity is wall time, which also runs while the machine sleeps.
	now = now.Round(0)
	if age := now.Sub(c.since); age < -time.Hour || age >= 2*rotationPeriod {
		first, err := selfSigned(now)
		if err != nil {
			return nil, nil, err
		}
		c.since = now.Add(-rotationPeriod)
		c.next = first
	}
	if start := c.since.Add(rotationPeriod); !now.Before(start) {
		next, err := selfSigned(start)
		if err != nil {
			return nil, nil, err
		}
		c.since = start
		c.current = c.next
		c.next = next
	}
	current, next := sha256.Sum256(c.current.Certificate[0]), sha256.Sum256(c.next.Certificate[0])
	return c.current, [][]byte{current[:], next[:]}, nil
}

func selfSigned(from time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	// Browsers refuse a certificate without a name and key usage. The serial number is left to be random.
	template := &x509.Certificate{
		DNSNames:    []string{"localhost"},
		NotBefore:   from.Add(-clockAllowance),
		NotAfter:    from.Add(2*rotationPeriod + clockAllowance),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	template.Subject.CommonName = "Tactus"
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}
