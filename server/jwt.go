package server

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// JWTOptions say which tokens [JWT] accepts.
type JWTOptions struct {
	// Algorithm is the only one that is accepted, such as "HS256", "RS256", "ES256" or "EdDSA".
	Algorithm string
	// Key verifies signatures: a []byte of at least 32 bytes for the HS algorithms, or else an *rsa.PublicKey, an
	// *ecdsa.PublicKey or an ed25519.PublicKey.
	Key any
	// Issuer and Audience, where not empty, must match the token's.
	Issuer, Audience string
	// Leeway allows for the issuer's clock being off.
	Leeway time.Duration
}

// minHMACKey is what RFC 7518 asks for HS256.
const minHMACKey = 32

// JWT returns an [Options.Authenticate] that takes the account from a JSON Web Token's subject. The token must have
// an expiry, and may start with "Bearer ".
func JWT(o JWTOptions) (func(ctx context.Context, token string) (account string, err error), error) {
	method := jwt.GetSigningMethod(o.Algorithm)
	if method == nil || method == jwt.SigningMethodNone {
		return nil, fmt.Errorf("the JWT algorithm %q is not one that signs, such as HS256, RS256, ES256 or EdDSA", o.Algorithm)
	}
	if err := method.Verify("", nil, o.Key); errors.Is(err, jwt.ErrInvalidKeyType) || errors.Is(err, jwt.ErrInvalidKey) {
		return nil, fmt.Errorf("the JWT key, a %T, does not suit %s: %w", o.Key, o.Algorithm, err)
	}
	if key, ok := o.Key.([]byte); ok && len(key) < minHMACKey {
		return nil, fmt.Errorf("the JWT key has %d bytes, and needs at least %d", len(key), minHMACKey)
	}
	checks := []jwt.ParserOption{
		jwt.WithValidMethods([]string{o.Algorithm}), jwt.WithExpirationRequired(), jwt.WithLeeway(o.Leeway), jwt.WithIssuer(o.Issuer),
	}
	if o.Audience != "" {
		checks = append(checks, jwt.WithAudience(o.Audience))
	}
	parser := jwt.NewParser(checks...)
	return func(_ context.Context, token string) (string, error) {
		if token = strings.TrimPrefix(strings.TrimSpace(token), "Bearer "); token == "" {
			return "", errors.New("no token was given")
		}
		var claims jwt.RegisteredClaims
		if _, err := parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return o.Key, nil }); err != nil {
			return "", err
		}
		if claims.Subject == "" {
			return "", errors.New("token has no subject")
		}
		return claims.Subject, nil
	}, nil
}
