package store

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// Memory is a [Store] that lasts as long as the process. The zero Memory is empty and ready to use.
type Memory struct {
	mu   sync.Mutex
	keys map[string]history
}

type history struct{ newest, previous Record }

// Load implements [Store].
func (m *Memory) Load(ctx context.Context, key string) (Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.keys[key].newest.clone(), ctx.Err()
}

// Previous implements [Store].
func (m *Memory) Previous(ctx context.Context, key string) (Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.keys[key].previous.clone(), ctx.Err()
}

// Commit implements [Store].
func (m *Memory) Commit(ctx context.Context, c Commit) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	records, err := c.Records(func(key string) (Record, error) { return m.keys[key].newest, nil })
	if err != nil {
		return err
	}
	if m.keys == nil {
		m.keys = map[string]history{}
	}
	for i, r := range records {
		key := c.Writes[i].Key
		m.keys[key] = history{newest: r.clone(), previous: m.keys[key].newest}
	}
	return nil
}

// Keys implements [Store].
func (m *Memory) Keys(ctx context.Context, prefix string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var keys []string
	for key := range m.keys {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, ctx.Err()
}
