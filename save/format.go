package save

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Format is the version of the saves that this release writes, and the newest that it reads.
const Format = 1

var (
	// ErrDamaged reports bytes that are not a whole, unchanged save.
	ErrDamaged = errors.New("save: damaged")
	// ErrNewerFormat reports a sound save that a later release wrote.
	ErrNewerFormat = errors.New("save: written by a newer release")
)

// Every format starts with the magic and its version and ends with the checksum, which is how a newer save is told
// from a damaged one.
const (
	magic       = "TACTSAVE"
	versionEnd  = len(magic) + 4
	headerSize  = versionEnd + 4*8
	trailerSize = 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Contents is what a save holds.
type Contents struct {
	// SavedAt is the stamp that the save was given. Zero means unknown.
	SavedAt  clock.WallMillis
	Timeline Timeline
	// Game is the game's own bytes. It is a copy, so changing it leaves the save as it was.
	Game []byte
}

func encode(c Contents) []byte {
	b := append(make([]byte, 0, headerSize+len(c.Game)+trailerSize), magic...)
	b = binary.LittleEndian.AppendUint32(b, Format)
	b = binary.LittleEndian.AppendUint64(b, uint64(c.SavedAt))
	b = binary.LittleEndian.AppendUint64(b, uint64(max(c.Timeline.Elapsed, 0)))
	b = binary.LittleEndian.AppendUint64(b, c.Timeline.Updates)
	b = binary.LittleEndian.AppendUint64(b, uint64(len(c.Game)))
	b = append(b, c.Game...)
	return binary.LittleEndian.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

// Decode checks a save and returns what it holds, with no absence applied. It is for tools: a game calls
// [Timeline.Load].
func Decode(data []byte) (Contents, error) {
	if len(data) < versionEnd+trailerSize {
		return Contents{}, fmt.Errorf("%w: %d bytes are too few for a save", ErrDamaged, len(data))
	}
	if !bytes.HasPrefix(data, []byte(magic)) {
		return Contents{}, fmt.Errorf("%w, or not a save: it does not start with %q", ErrDamaged, magic)
	}
	body, trailer := data[:len(data)-trailerSize], data[len(data)-trailerSize:]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(trailer) {
		return Contents{}, fmt.Errorf("%w: the checksum does not match, so it was cut short or changed", ErrDamaged)
	}
	version := binary.LittleEndian.Uint32(data[len(magic):])
	if version > Format {
		return Contents{}, fmt.Errorf("%w: it has format %d, and this release reads up to %d", ErrNewerFormat, version, Format)
	}
	if version == 0 || len(body) < headerSize {
		return Contents{}, fmt.Errorf("%w: the header is not valid", ErrDamaged)
	}
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(body[versionEnd+8*i:]) }
	savedAt, elapsed, updates, size := field(0), field(1), field(2), field(3)
	game := body[headerSize:]
	if size != uint64(len(game)) {
		return Contents{}, fmt.Errorf("%w: it should hold %d of the game's bytes, and holds %d", ErrDamaged, size, len(game))
	}
	if elapsed > math.MaxInt64 {
		return Contents{}, fmt.Errorf("%w: the elapsed time is negative", ErrDamaged)
	}
	return Contents{
		SavedAt:  clock.WallMillis(savedAt),
		Timeline: Timeline{Elapsed: time.Duration(elapsed), Updates: updates},
		Game:     bytes.Clone(game),
	}, nil
}
