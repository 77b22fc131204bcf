package admission

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// ticketSlack is how long a ticket outlasts the session that may still be told of it.
const ticketSlack = 30 * time.Second

// A ticket carries a player to a zone. It travels as a nonce and then its encrypted JSON, in base64, so its client can
// neither change nor read it.
type ticket struct {
	// ID is what is spent. The tickets that lead back from one move all have the same.
	ID string
	// Account is bytes, since JSON would change a string that is not UTF-8.
	Account, Claims []byte
	// Token is the digest of the token that the player had.
	Token   []byte
	Expires time.Time

	zone.Route
	// From is the zone that the player has left, if any. Epoch and Player say who it was there.
	From   string
	Epoch  clock.Epoch
	Player uint64
	// Returned is set if From has refused the player, and this takes it back.
	Returned *zone.Return
}

// tickets issues and redeems them. Any server that has the key can redeem one, but only the zone's own spends it.
type tickets struct {
	cipher cipher.AEAD
	secret func() []byte
	life   time.Duration

	mu sync.Mutex
	// spent has the IDs of those that have been used, until they have run out. One that has had its player sent back has
	// the redirect that did so.
	spent  map[string]*wire.Redirect
	forget order.Queue[spentTicket]
}

type spentTicket struct {
	id    string
	until time.Time
}

func newTickets(key []byte, secret func() []byte, linger time.Duration) *tickets {
	sized := sha256.Sum256(key)
	block, _ := aes.NewCipher(sized[:]) // it fails only for a key of another size
	gcm, _ := cipher.NewGCM(block)      // and this for another block size
	return &tickets{cipher: gcm, secret: secret, life: linger + ticketSlack, spent: map[string]*wire.Redirect{}}
}

func (ts *tickets) issue(now time.Time, t ticket) string {
	nonce := ts.secret()[:ts.cipher.NonceSize()]
	t.ID = cmp.Or(t.ID, hex.EncodeToString(nonce))
	t.Expires = now.Add(ts.life).UTC()
	text, _ := json.Marshal(t) // it fails only past the year 9999, and the ticket is then void
	return base64.RawURLEncoding.EncodeToString(slices.Concat(nonce, ts.cipher.Seal(nil, nonce, text, nil)))
}

func (ts *tickets) open(encoded string) (*ticket, error) {
	notOurs := errors.New("it was not issued here")
	size := ts.cipher.NonceSize()
	b, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(b) < size {
		return nil, notOurs
	}
	text, err := ts.cipher.Open(nil, b[:size], b[size:], nil)
	if err != nil {
		return nil, notOurs
	}
	t := new(ticket)
	return t, json.Unmarshal(text, t)
}

// redeem also returns a ticket whose player has been sent back, which may have missed that.
func (ts *tickets) redeem(now time.Time, encoded string, zone Name) (*ticket, error) {
	t, err := ts.open(encoded)
	if err != nil {
		return nil, err
	}
	// In a cluster, a client that was moved to a code as someone typed it is sent on to the code itself.
	to, _ := ParseName(t.Zone)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	back, isSpent := ts.spent[t.ID]
	switch {
	case !slices.Contains(to.Candidates(), zone.Text):
		return nil, errors.New("it is for another zone")
	case !now.Before(t.Expires):
		return nil, errors.New("it has run out")
	case isSpent && back == nil:
		return nil, errors.New("it has been used")
	}
	return t, nil
}

func (t *ticket) wasIssuedWith(token string) bool { return slices.Equal(t.Token, digestOf(token)) }

func digestOf(token string) []byte {
	digest := sha256.Sum256([]byte(token))
	return digest[:]
}

// spend uses a ticket up, and reports false if it has been used already.
func (ts *tickets) spend(now time.Time, id string) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for ts.forget.Len() > 0 && ts.forget.Items()[0].until.Before(now) {
		delete(ts.spent, ts.forget.Pop().id)
	}
	if _, isSpent := ts.spent[id]; isSpent {
		return false
	}
	ts.spent[id] = nil
	// It runs out within one life. A hello that redeemed it just before that may still be waiting for its zone, or may have
	// been given a ticket back.
	ts.forget.Push(spentTicket{id: id, until: now.Add(2 * ts.life)})
	return true
}

// setWayBack notes where the player of a ticket that is spent has been sent.
func (ts *tickets) setWayBack(id string, back wire.Redirect) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.spent[id] = &back
}

func (ts *tickets) wayBack(id string) *wire.Redirect {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.spent[id]
}
