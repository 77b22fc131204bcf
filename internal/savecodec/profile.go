package savecodec

import (
	"fmt"
	"slices"
	"unsafe"
)

// A profile is saved as a zone with one shared state, of this name.
const profileName = "profile"

// A Profile is one account's profile in memory.
type Profile struct {
	// Value points to the game's struct.
	Value unsafe.Pointer
	// Carried is nil unless the profile was loaded.
	Carried *Carried
}

// SaveProfile returns the game's bytes of a profile of type t.
func (t *Type) SaveProfile(version uint64, p Profile) []byte {
	var w Writer
	w.Begin(version, 0, p.Carried)
	w.Shared(profileName, t, p.Value)
	return w.End()
}

// LoadProfile decodes what [Type.SaveProfile] wrote into a new struct of type t. It refuses a higher version.
func (t *Type) LoadProfile(version uint64, data []byte) (Profile, error) {
	save, err := scan(data)
	if err != nil {
		return Profile{}, err
	}
	isOther := func(s *savedSection) bool { return s.sectionKey != sectionKey{name: profileName} }
	if save.nextID != 0 || slices.ContainsFunc(save.sections, isOther) {
		return Profile{}, fmt.Errorf("%w: it is a zone, where a profile should be", ErrMalformed)
	}
	z, err := Schema{Version: version, Shared: map[string]*Type{profileName: t}}.load(save)
	if err != nil {
		return Profile{}, err
	}
	return Profile{Value: z.Shared[profileName], Carried: z.Carried}, nil
}
