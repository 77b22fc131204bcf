// Package inspect reads and mends a store for its operator, with none of the game's code.
package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

// List prints a line for each zone and profile, and then the store's game. A save that is damaged has the cause in
// place of its figures.
func List(ctx context.Context, out io.Writer, s store.Store) error {
	keys, err := saveKeys(ctx, s)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KEY\tREVISION\tBYTES\tSAVED AT\tELAPSED\tUPDATES")
	for _, key := range keys {
		record, err := s.Load(ctx, key)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t", printable(key), record.Revision, len(record.Value))
		switch contents, err := save.Decode(record.Value); {
		case len(record.Value) == 0:
			fmt.Fprintln(table, "deleted\t-\t-")
		case err != nil:
			fmt.Fprintf(table, "%v\t-\t-\n", err)
		case contents.Timeline == save.Timeline{}:
			fmt.Fprintf(table, "%s\t-\t-\n", savedAt(contents))
		default:
			fmt.Fprintf(table, "%s\t%v\t%d\n", savedAt(contents), contents.Timeline.Elapsed.Round(time.Second), contents.Timeline.Updates)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	game, err := s.Load(ctx, storekey.Game)
	if err == nil && len(game.Value) > 0 {
		_, err = fmt.Fprintf(out, "The key %s says that the store belongs to %q.\n", storekey.Game, game.Value)
	}
	return err
}

// saveKeys leaves out the key that names the game, which is no save.
func saveKeys(ctx context.Context, s store.Store) ([]string, error) {
	keys, err := s.Keys(ctx, "")
	return slices.DeleteFunc(keys, func(key string) bool { return key == storekey.Game }), err
}

// Show prints a key's newest save as JSON, or its previous one.
func Show(ctx context.Context, out io.Writer, s store.Store, typed string, previous bool) error {
	key, err := find(ctx, s, typed)
	if err != nil {
		return err
	}
	load, which := s.Load, "save"
	if previous {
		load, which = s.Previous, "previous save"
	}
	record, err := load(ctx, key)
	if err != nil {
		return err
	}
	if len(record.Value) == 0 {
		return fmt.Errorf("%q has no %s", key, which)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	if key == storekey.Game {
		return encoder.Encode(map[string]any{"key": key, "revision": record.Revision, "name": string(record.Value)})
	}
	contents, game, err := decode(record.Value)
	if err != nil {
		return fmt.Errorf("the %s of %q: %w", which, key, err)
	}
	return encoder.Encode(struct {
		Key      string          `json:"key"`
		Revision store.Revision  `json:"revision"`
		SavedAt  string          `json:"saved_at"`
		Elapsed  time.Duration   `json:"elapsed_ns"`
		Updates  uint64          `json:"updates"`
		Game     json.RawMessage `json:"game"`
	}{key, record.Revision, savedAt(contents), contents.Timeline.Elapsed, contents.Timeline.Updates, game})
}

// Verify decodes each key's newest and previous save, and prints those that are damaged. It fails if a newest one is.
func Verify(ctx context.Context, out io.Writer, s store.Store) error {
	keys, err := saveKeys(ctx, s)
	if err != nil {
		return err
	}
	var saves, damaged int
	for _, key := range keys {
		newest, err := s.Load(ctx, key)
		previous, previousErr := s.Previous(ctx, key)
		if err := errors.Join(err, previousErr); err != nil {
			return err
		}
		if len(newest.Value) > 0 {
			saves++
		}
		if _, _, err := decode(newest.Value); err != nil && len(newest.Value) > 0 {
			damaged++
			fmt.Fprintf(out, "%s: %v\n", printable(key), err)
		}
		if _, _, err := decode(previous.Value); err != nil && len(previous.Value) > 0 {
			fmt.Fprintf(out, "%s, the previous save: %v\n", printable(key), err)
		}
	}
	if damaged > 0 {
		return fmt.Errorf("damaged: %d of %d", damaged, saves)
	}
	_, err = fmt.Fprintf(out, "sound: %d of %[1]d\n", saves)
	return err
}

// find returns the key that the operator typed: in any letter case, and with or without its prefix, if only one
// matches.
func find(ctx context.Context, s store.Store, typed string) (string, error) {
	keys, err := s.Keys(ctx, "")
	if err != nil || slices.Contains(keys, typed) {
		return typed, err
	}
	typed = strings.TrimSpace(typed)
	keys = slices.DeleteFunc(keys, func(key string) bool {
		_, name, _ := strings.Cut(key, "/")
		return !strings.EqualFold(key, typed) && !strings.EqualFold(name, typed)
	})
	switch len(keys) {
	case 0:
		return "", fmt.Errorf("the store has no zone or profile %q", typed)
	case 1:
		return keys[0], nil
	}
	return "", fmt.Errorf("%q could be any of %q", typed, keys)
}

func decode(value []byte) (save.Contents, json.RawMessage, error) {
	contents, err := save.Decode(value)
	if err != nil {
		return contents, nil, err
	}
	game, err := savecodec.JSON(contents.Game)
	return contents, game, err
}

func savedAt(c save.Contents) string {
	if c.SavedAt == 0 {
		return "unknown"
	}
	return c.SavedAt.Time().UTC().Format(time.RFC3339)
}

// printable quotes a key that has control characters, so that an account's name cannot send escapes to the terminal.
func printable(key string) string {
	if quoted := strconv.Quote(key); quoted != `"`+key+`"` {
		return quoted
	}
	return key
}
