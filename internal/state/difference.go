package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Difference names the first thing that keeps a client with one schema from playing on a server with another, both as
// JSON. It is empty if the server has only added events, messages, data and queues.
func Difference(clientJSON, serverJSON string) string {
	client, err := ParseSchema(clientJSON)
	server, serverErr := ParseSchema(serverJSON)
	if err := cmp.Or(err, serverErr); err != nil {
		return err.Error()
	}
	for i, ours := range client.lists() {
		if difference := ours.difference(server.lists()[i].declarations); difference != "" {
			return difference
		}
	}
	if client.Game != server.Game {
		return "the games' names differ"
	}
	return ""
}

// difference compares a client's list with the server's.
func (l list) difference(server []Declaration) string {
	for _, d := range l.declarations {
		i := Index(server, d.Name)
		switch {
		case i < 0:
			return fmt.Sprintf("the server lacks the %s %q", l.noun, d.Name)
		case !reflect.DeepEqual(d, server[i]):
			return fmt.Sprintf("the %s %q differs%s", l.noun, d.Name, differingField(d.Type, server[i].Type))
		}
	}
	if l.mayGrow {
		return ""
	}
	for i, d := range server {
		ours := Index(l.declarations, d.Name)
		switch {
		case ours < 0:
			return fmt.Sprintf("the client lacks the %s %q", l.noun, d.Name)
		case ours != i:
			return fmt.Sprintf("the %s %q has another number", l.noun, d.Name)
		}
	}
	return ""
}

func differingField(a, b *Type) string {
	for _, f := range slices.Concat(a.Fields, b.Fields) {
		if !reflect.DeepEqual(a.field(f.Name), b.field(f.Name)) {
			return fmt.Sprintf(" in the field %q", f.Name)
		}
	}
	return ""
}
