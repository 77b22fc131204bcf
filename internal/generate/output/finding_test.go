package output_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/output/testdata/lobby"
	"github.com/tactus-netcode/tactus/internal/tests/noderun"
)

// lobbyPage compiles only if each marked line is an error, and no other is.
const lobbyPage = `
import * as tactus from "tactus-netcode";
import * as game from "./game.ts";
import type * as types from "./types.ts";

const connect = CONNECT;
const listRooms = LIST;
const forAnyGame: tactus.ConnectOptions = { fps: 30 };

await connect("/", forAnyGame);
await connect("/", { queue: "squad-2", party: { code: "us", size: 2 }, onQueue: ({ waiting }) => waiting.toFixed() });
await connect("/", { quickMatch: true, joinData: { skills: new Map([["aim", 9]]) }, params: { seats: 2 } });
const list = await listRooms("/", { filter: { tables: { open: 1 } } });
list.rooms[0].listing.tables.open.toFixed();
export type Both = [game.Lobby, types.Lobby];

// @ts-expect-error
await connect("/", { queue: "dual" });
// @ts-expect-error
await connect("/", { joinData: { nik: "ada" } });
// @ts-expect-error
await connect("/", { joinData: { nick: 7 } });
// @ts-expect-error
await connect("/", { createRoom: true, params: { nick: "ada" } });
// @ts-expect-error
await connect("/", { quickMatch: true, filter: { mode: "duel" } });
// @ts-expect-error
await listRooms("/", { filter: { table: { open: 1 } } });
// @ts-expect-error
list.rooms[0].listing.mode;

type Plain = Omit<game.Lobby, "joinData" | "params" | "listing" | "queues">;
// @ts-expect-error
await tactus.connect<Plain>("/", { queue: "duel" });
// @ts-expect-error
await tactus.connect<Plain>("/", { joinData: { nick: "ada" } });
`

func TestWhatFindsAGameIsTypedAndHasTheServersHashes(t *testing.T) {
	t.Parallel()
	module := string(generate(t, "testdata/lobby", "game.ts").Module)
	types := lobby.Game.TypeScript()
	hashes := regexp.MustCompile(`(?s)schemaHash = .*?\];`)
	if got, want := hashes.FindString(module), hashes.FindString(types); got != want || !strings.Contains(want, "duel") {
		t.Errorf("the module has %s\nand the server %s", got, want)
	}
	if strings.Contains(strings.ToLower(module), "secret") {
		t.Error("the module has the claims, or a queue's options")
	}
	noderun.Check(t, noderun.Folder(t, map[string]string{
		"game.ts":      module,
		"types.ts":     types,
		"generated.ts": strings.NewReplacer("CONNECT", "game.connect", "LIST", "game.listRooms").Replace(lobbyPage),
		"byhand.ts":    strings.NewReplacer("CONNECT", "tactus.connect<types.Lobby>", "LIST", "tactus.listRooms<types.Lobby>").Replace(lobbyPage),
	}))
}

func TestAQueueIsNoPartOfTheSteps(t *testing.T) {
	t.Parallel()
	without := generateOutside(t, tiny).Module
	with := generateOutside(t, tiny+`
		var _ = tactus.NewQueue(game, "duel", tactus.QueueOptions{Rating: func(*tactus.Player) float64 { return speed }})`).Module
	hash := regexp.MustCompile(`stepsHash = "\w+"`)
	if !bytes.Equal(hash.Find(without), hash.Find(with)) || !bytes.Contains(with, []byte(`queues: "duel";`)) {
		t.Errorf("with a queue, the module is %s", with)
	}
	if bytes.Contains(with, []byte("listRooms")) {
		t.Error("a game with no listing has listRooms")
	}
}
