package game

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// MaxClaims is the most bytes of JSON in a player's claims.
const MaxClaims = 8 << 10

// DeclareClaims gives the type of what the server learns from a token. It never reaches a client, so it is not in the schema.
func (g *Game) DeclareClaims(t reflect.Type) error {
	switch {
	case g.frozen():
		return errFrozen
	case g.claims != nil:
		return errors.New("a game has only one")
	}
	g.claims = t
	_, err := json.Marshal(reflect.New(t).Interface())
	return err
}

type claimsKey struct{}

// WithClaims returns a context in which [SetClaims] writes to *claims.
func WithClaims(ctx context.Context, claims *any) context.Context {
	return context.WithValue(ctx, claimsKey{}, claims)
}

// SetClaims does nothing with a context that is not from [WithClaims].
func SetClaims(ctx context.Context, claims any) {
	if slot, ok := ctx.Value(claimsKey{}).(*any); ok {
		*slot = claims
	}
}

// PackClaims returns the JSON of as much of some claims as the game's type has fields for, or nil if it declares none.
func (g *Game) PackClaims(claims any) ([]byte, error) {
	if g.claims == nil || claims == nil {
		return nil, nil
	}
	typed := reflect.New(g.claims).Interface()
	text, err := json.Marshal(claims)
	if err == nil {
		err = json.Unmarshal(text, typed)
	}
	if err == nil {
		text, err = json.Marshal(typed)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("its claims do not fit the game's: %w", err)
	case len(text) > MaxClaims:
		return nil, fmt.Errorf("its claims are %d bytes as JSON, and the limit is %d", len(text), MaxClaims)
	}
	return text, nil
}
