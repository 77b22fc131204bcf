package admission

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/internal/order"
)

// ticketSlack is how long a ticket outlasts the session that may still be told of it.
const ticketSlack = 30 * time.Second

// A ticket carries a player from one zone to another. It travels as its signature and then its JSON, in base64.
type ticket struct {
	ID []byte
	// Account is bytes, since JSON would change a string that is not UTF-8.
	Account  []byte
	From, To string
	// Token is a signature of the digest of the token that the player had. A plain digest would let whoever finds the
	// ticket guess at the token.
	Token   []byte
	Expires time.Time
}

// tickets issues and redeems them. Any server that has the key can redeem one, but only the zone's own spends it.
type tickets struct {
	key  []byte
	life time.Duration

	mu sync.Mutex
	// spent has the IDs of those that have let a player in, until they have run out.
	spent  map[string]bool
	forget order.Queue[spentTicket]
}

type spentTicket struct {
	id    string
	until time.Time
}

func newTickets(key []byte, linger time.Duration) *tickets {
	return &tickets{key: key, life: linger + ticketSlack, spent: map[string]bool{}}
}

// sign keeps the signatures of different purposes apart, so that one cannot stand in for another.
func (ts *tickets) sign(purpose string, b []byte) []byte {
	mac := hmac.New(sha256.New, ts.key)
	mac.Write([]byte(purpose))
	mac.Write(b)
	return mac.Sum(nil)
}

func (ts *tickets) issue(now time.Time, t ticket, tokenDigest [sha256.Size]byte) string {
	t.Token = ts.sign("token ", tokenDigest[:])
	t.Expires = now.Add(ts.life).UTC()
	text, _ := json.Marshal(t) // it fails only past the year 9999, and the ticket is then void
	return base64.RawURLEncoding.EncodeToString(append(ts.sign("ticket ", text), text...))
}

func (ts *tickets) redeem(now time.Time, encoded string, zone Name) (*ticket, error) {
	b, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(b) < sha256.Size || !hmac.Equal(b[:sha256.Size], ts.sign("ticket ", b[sha256.Size:])) {
		return nil, errors.New("it was not issued here")
	}
	var t ticket
	if err := json.Unmarshal(b[sha256.Size:], &t); err != nil {
		return nil, err
	}
	// In a cluster, a client that was moved to a code as someone typed it is sent on to the code itself.
	to, _ := ParseName(t.To)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	switch {
	case !slices.Contains(to.Candidates(), zone.Text):
		return nil, errors.New("it is for another zone")
	case !now.Before(t.Expires):
		return nil, errors.New("it has run out")
	case ts.spent[string(t.ID)]:
		return nil, errors.New("it has been used")
	}
	return &t, nil
}

func (ts *tickets) wasIssuedWith(t *ticket, token string) bool {
	digest := sha256.Sum256([]byte(token))
	return hmac.Equal(t.Token, ts.sign("token ", digest[:]))
}

// spend uses a ticket up, and reports false if it has been used already.
func (ts *tickets) spend(now time.Time, t *ticket) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for ts.forget.Len() > 0 && ts.forget.Items()[0].until.Before(now) {
		delete(ts.spent, ts.forget.Pop().id)
	}
	id := string(t.ID)
	if ts.spent[id] {
		return false
	}
	ts.spent[id] = true
	// A hello that redeemed it just before it ran out may still be waiting for its zone.
	ts.forget.Push(spentTicket{id: id, until: t.Expires.Add(ts.life)})
	return true
}
