package savecodec

import (
	"encoding/binary"
	"maps"
	"slices"
	"unsafe"
)

// Controllers knows which entity of each kind an account last controlled. An entity belongs to at most one account,
// so it grows with the entities, and not with the accounts. The zero value knows of none.
type Controllers struct {
	entities    map[controller]uint64
	controllers map[uint64]controller
	encoded     []byte // the section, or nil after a change
	afterSweep  int    // how many controllers the last sweep left
}

type controller struct{ kind, account string }

// controllerRow is a row of the kind named [bookkeeping], under the ID of the entity that the account controlled.
type controllerRow struct{ Account string }

var controllerRoot = mustDescribe[controllerRow]()

// minSweep is how many controllers are added, at least, between two sweeps.
const minSweep = 64

// Find returns the entity of a kind that an account last controlled, or 0. It may have been despawned.
func (c *Controllers) Find(kind, account string) uint64 {
	return c.entities[controller{kind: kind, account: account}]
}

// Set notes that an account has taken control of an entity. A guest, whose account is empty, only takes it from another.
func (c *Controllers) Set(kind, account string, id uint64) {
	who := controller{kind: kind, account: account}
	if c.entities[who] == id {
		return
	}
	c.forget(id)
	if account == "" {
		return
	}
	if previous, ok := c.entities[who]; ok {
		c.forget(previous)
	}
	if c.entities == nil {
		c.entities = map[controller]uint64{}
		c.controllers = map[uint64]controller{}
	}
	c.entities[who] = id
	c.controllers[id] = who
	c.encoded = nil
}

func (c *Controllers) forget(id uint64) {
	if who, ok := c.controllers[id]; ok {
		delete(c.entities, who)
		delete(c.controllers, id)
		c.encoded = nil
	}
}

// Sweep forgets the entities that have been despawned. It looks only when the controllers have doubled since it last
// did, so a call after each Set takes constant time on average.
func (c *Controllers) Sweep(despawned func(kind string, id uint64) bool) {
	if len(c.controllers) < 2*c.afterSweep+minSweep {
		return
	}
	for id, who := range c.controllers {
		if despawned(who.kind, id) {
			c.forget(id)
		}
	}
	c.afterSweep = len(c.controllers)
}

func (c *Controllers) section() []byte {
	if c.encoded != nil || len(c.controllers) == 0 {
		return c.encoded
	}
	b := appendShape(sectionKey{isKind: true, name: bookkeeping}.appendTo(nil), controllerRoot)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(c.controllers)))
	for _, id := range slices.Sorted(maps.Keys(c.controllers)) {
		b = appendString(binary.AppendUvarint(b, id), c.controllers[id].account)
	}
	c.encoded = b
	return b
}

// load reads the controllers of the entities that are still in the save. The section may be nil.
func (c *Controllers) load(s *savedSection, kinds map[string][]*savedSection) error {
	if s == nil {
		return nil
	}
	p, err := planBookkeeping(s, controllerRoot)
	if err != nil {
		return err
	}
	r := &reader{rest: s.body}
	accounts := make(map[uint64]string, s.rows)
	for range s.rows {
		var row controllerRow
		id := r.uvarint()
		p.read(r, unsafe.Pointer(&row))
		accounts[id] = row.Account
	}
	for kind, sections := range kinds {
		// Backwards, so that what was saved under the kind's newest name prevails.
		for _, entities := range slices.Backward(sections) {
			for _, id := range entities.ids {
				if account, ok := accounts[id]; ok {
					c.Set(kind, account, id)
				}
			}
		}
	}
	return r.err
}
