package save_test

import (
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/save"
)

func Example() {
	type Garden struct{ Growth time.Duration }
	var (
		garden   Garden
		timeline save.Timeline
	)
	monday := clock.WallMillisOf(time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC))

	garden.Growth += time.Minute
	if err := timeline.Update(time.Minute); err != nil {
		log.Fatal(err)
	}
	game, err := json.Marshal(garden)
	if err != nil {
		log.Fatal(err)
	}
	data := timeline.Save(monday, game)

	err = timeline.Load(data, monday.Add(3*time.Hour), func(c save.Candidate) error {
		var loaded Garden
		if err := json.Unmarshal(c.Game, &loaded); err != nil {
			return err
		}
		loaded.Growth += c.Absence
		garden = loaded
		return nil
	})
	fmt.Println(garden.Growth, timeline.Elapsed, timeline.Updates, err)
	// Output: 3h1m0s 3h1m0s 1 <nil>
}
