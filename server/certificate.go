package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// tlsConfig returns nil for plain HTTP.
func (s *Server) tlsConfig(o ListenOptions) (*tls.Config, error) {
	switch {
	case o.CertFile == "" && o.KeyFile == "":
		return o.TLS, nil
	case o.CertFile == "" || o.KeyFile == "":
		return nil, errors.New("a certificate file and a key file must be given together")
	}
	files := &certificateFiles{certFile: o.CertFile, keyFile: o.KeyFile, log: s.log}
	if err := files.reload(); err != nil {
		return nil, err
	}
	config := new(tls.Config)
	if o.TLS != nil {
		config = o.TLS.Clone()
	}
	config.Certificates = nil
	config.GetCertificate = files.get
	return config, nil
}

// certificateFiles serves the last pair that loaded, so a renewal that has written only one file so far does no harm.
type certificateFiles struct {
	certFile, keyFile string
	log               *logQueue

	mu       sync.Mutex
	versions [2]fileVersion // of the last attempt
	failed   bool           // it is repeated, since mending a file's owner leaves its version as it was
	current  *tls.Certificate
}

type fileVersion struct{ modified, size int64 }

func versionOf(name string) fileVersion {
	info, err := os.Stat(name)
	if err != nil {
		return fileVersion{}
	}
	return fileVersion{info.ModTime().UnixNano(), info.Size()}
}

func (f *certificateFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.reload(); err != nil {
		f.log.add(slog.LevelWarn, "keeping the old certificate", slog.Any("error", err))
	}
	return f.current, nil
}

func (f *certificateFiles) reload() error {
	versions := [2]fileVersion{versionOf(f.certFile), versionOf(f.keyFile)}
	same := f.current != nil && versions == f.versions
	if same && !f.failed {
		return nil
	}
	f.versions = versions
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	f.failed = err != nil
	if !f.failed {
		f.current = &pair
	} else if !same {
		return fmt.Errorf("the certificate in %s with the key in %s: %w", f.certFile, f.keyFile, err)
	}
	return nil
}
