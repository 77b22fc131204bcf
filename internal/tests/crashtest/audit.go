package crashtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

// Audit checks a store that nothing is writing to: each item of each saved zone exists exactly once, and each account
// has come at least as far as the turn that was acknowledged to it.
func Audit(ctx context.Context, s store.Store, acknowledged map[string]int) error {
	keys, err := s.Keys(ctx, "")
	if err != nil {
		return err
	}
	places := map[int][]string{}
	turns := map[string]int{}
	for _, key := range keys {
		if key == storekey.Game {
			continue
		}
		var saved struct {
			Kinds  struct{ Item []struct{ Value Item } }
			Shared struct{ Profile Bag }
		}
		if err := read(ctx, s, key, &saved); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		for _, row := range saved.Kinds.Item {
			places[row.Value.Serial] = append(places[row.Value.Serial], key)
		}
		for _, serial := range saved.Shared.Profile.Serials {
			places[serial] = append(places[serial], key)
		}
		turns[key] = saved.Shared.Profile.Turn
	}
	var faults []error
	for serial := range len(Zones) * ItemsPerZone {
		want := 0
		if slices.Contains(keys, storekey.Zone+Zones[serial/ItemsPerZone]) {
			want = 1
		}
		if len(places[serial]) != want {
			faults = append(faults, fmt.Errorf("item %d should exist %d times, and is in %q", serial, want, places[serial]))
		}
	}
	for _, account := range slices.Sorted(maps.Keys(acknowledged)) {
		if turn := turns[storekey.Profile+account]; turn < acknowledged[account] {
			faults = append(faults, fmt.Errorf("%s was told that turn %d is durable, and is at %d", account, acknowledged[account], turn))
		}
	}
	return errors.Join(faults...)
}

func read(ctx context.Context, s store.Store, key string, into any) error {
	record, err := s.Load(ctx, key)
	if err != nil {
		return err
	}
	contents, err := save.Decode(record.Value)
	if err != nil {
		return err
	}
	text, err := savecodec.JSON(contents.Game)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
