package translate

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate"
	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Game writes a game's module: its types, constants and steps, and a connect that installs those. An error may be a
// [source.Refusal].
func (t *Translator) Game(g *declared.Game) (out *Module, err error) {
	defer catchRefusal(&err)
	schema, err := state.ParseSchema(g.Schema)
	if err != nil {
		return nil, err
	}
	t.checkReach(g, schema)
	m := t.newGameModule(g, schema)
	for _, pkg := range m.program.Packages {
		if pkg == g.Package || pkg == m.program.Root {
			m.exportConstants(pkg.Types)
		}
	}
	steps := m.writeSteps()
	m.finish()
	stepsHash := m.hashSteps(steps)
	m.writeHashes(schema, stepsHash)
	m.writeConnect()
	if g.Has(declared.Listing) {
		m.writeListRooms()
	}
	out = m.render()
	out.StepsHash = stepsHash
	return out, nil
}

// newGameModule returns a module that has a game's imports and types.
func (t *Translator) newGameModule(g *declared.Game, schema *state.Schema) *module {
	m := t.newModule()
	m.game = g
	m.export(importSection, "connectTo", `import { type Client, type ConnectOptions, connect as connectTo } from "tactus-netcode";`)
	m.add(importSection, "Step").text = `import type { Step } from "tactus-netcode";`
	if g.Has(declared.Listing) {
		m.names.reserve("ListOptions RoomList listRooms listRoomsAt")
		m.add(importSection, "listRoomsAt").text = `import { type ListOptions, listRooms as listRoomsAt, type RoomList } from "tactus-netcode";`
	}
	for _, d := range g.Declarations {
		m.markDeclaration(d, schema)
	}
	m.writeGameType()
	return m
}

func (m *module) markDeclaration(d *declared.Declaration, schema *state.Schema) {
	list := schema.Kinds
	isState := true
	switch d.Sort {
	case declared.Input:
		list = schema.Inputs
	case declared.Event:
		list = schema.Events
		isState = false
	case declared.Message, declared.Request:
		list = schema.Messages
		isState = false
	case declared.JoinData, declared.Params, declared.Listing:
		list = schema.Data
		isState = false
	case declared.Queue:
		return
	}
	described := list[state.Index(list, d.Name)]
	m.markWire(d.Type, described.Type, isState)
	if d.Reply != nil {
		m.markWire(d.Reply, described.Reply, false)
	}
}

// writeGameType writes the type parameter of the npm package's connect, and all types that travel.
func (m *module) writeGameType() {
	it := m.export(typeSection, "", "")
	groups := map[string][]string{}
	var data, queues []string
	for _, d := range m.game.Declarations {
		if d.Sort == declared.Queue {
			queues = append(queues, quote(d.Name))
			continue
		}
		m.at = d.Call.Pos()
		t := m.pageType(d.Type)
		group := "kinds"
		switch d.Sort {
		case declared.JoinData, declared.Params, declared.Listing:
			data = append(data, d.Name+": "+t+";")
			continue
		case declared.Shared:
			group = "shared"
		case declared.Input:
			group = "inputs"
			t = fmt.Sprintf("{ entity: %s; input: %s }", m.pageType(d.Entity), t)
		case declared.Event:
			group = "events"
		case declared.Message:
			group = "messages"
		case declared.Request:
			group = "requests"
			t = fmt.Sprintf("{ request: %s; reply: %s }", t, m.pageType(d.Reply))
		}
		groups[group] = append(groups[group], property(d.Name)+": "+t+";")
	}
	var lines []string
	for _, group := range []string{"kinds", "shared", "inputs", "events", "messages", "requests"} {
		lines = append(lines, group+": "+objectType(groups[group])+";")
	}
	lines = append(lines, data...)
	if len(queues) > 0 {
		lines = append(lines, "queues: "+strings.Join(queues, " | ")+";")
	}
	name := pascalCase(m.game.Name, "Game")
	it.name = m.names.take(name, name+"Game")
	it.text = documentation("The whole game: the type parameter of `Client` and `Step`.") + "export interface " + it.name + " " + braces(lines...)
	m.wire.gameName = it.name
}

// hashSteps covers the steps and all that they reach.
func (m *module) hashSteps(steps *item) string {
	var text []string
	for _, it := range m.reached(func(it *item) bool { return it == steps }) {
		if it.section != typeSection && it.section != importSection {
			text = append(text, meaning(it.text))
		}
	}
	return state.Hash(strings.Join(text, "\n"))
}

func (m *module) writeHashes(schema *state.Schema, stepsHash string) {
	m.export(hashSection, "schemaHash", documentation("Identifies the schema that this module was written from.")+
		"export const schemaHash = "+quote(state.Hash(m.game.Schema))+";")
	m.export(hashSection, "declarations", generate.Declarations(schema))
	m.export(hashSection, "stepsHash", documentation("Identifies the steps' code. Comments and positions in the Go have no part in it.")+
		"export const stepsHash = "+quote(stepsHash)+";")
}

func (m *module) writeConnect() {
	game := m.wire.gameName
	m.export(entrySection, "connect", documentation("Joins the game as the npm package's `connect` does, with its steps and motions installed.")+
		"export function connect(url: string | URL, options: ConnectOptions<"+game+"> = {}): Promise<Client<"+game+">> "+
		braces("return connectTo<"+game+">(url, { schemaHash, declarations, stepsHash, steps, ...options });"))
}

func (m *module) writeListRooms() {
	game := m.wire.gameName
	m.export(entrySection, "listRooms", documentation("Follows the game's listed rooms, as the npm package's `listRooms` does.")+
		"export function listRooms(url: string | URL, options: ListOptions<"+game+"> = {}): Promise<RoomList<"+game+">> "+
		braces("return listRoomsAt<"+game+">(url, { schemaHash, declarations, ...options });"))
}
