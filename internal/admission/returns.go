package admission

import (
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A move ends once: its ticket either lets the player in or has it sent back. A game gives a toll back for the second, so
// no replay of either ticket may lead to both, or to one twice.

// spendTicket reports false if another hello has used the ticket.
func (r *request) spendTicket() bool {
	r.hasSpentTicket = r.hasSpentTicket || r.tickets.spend(r.calendar(), r.ticket.ID)
	return r.hasSpentTicket
}

// sendBack takes the client back to where its ticket came from, unless another hello has got in with that.
func (r *request) sendBack(why *wire.Goodbye) (sent bool) {
	t := r.ticket
	isOurs := r.spendTicket()
	if isOurs {
		reason := wire.Goodbye{Code: why.Code, Reason: protocol.Printable(why.Reason)}
		back := ticket{
			ID: t.Home, Account: t.Account, Claims: t.Claims, Token: t.Token, From: t.Zone,
			Route:    zone.Route{Zone: t.From, Seat: t.Home, Party: t.Party, MustExist: true, Spectator: t.Spectator},
			Returned: &zone.Return{Epoch: t.Epoch, Player: t.Player, Why: reason, Waited: t.Waited},
		}
		r.tickets.setWayBack(t.ID, wire.Redirect{Zone: t.From, Ticket: r.tickets.issue(r.calendar(), back), Moved: true})
	}
	return r.repeatWayBack()
}

// repeatWayBack answers a client that has been sent back, and reports false for any other.
func (r *request) repeatWayBack() (sent bool) {
	if r.ticket == nil {
		return false
	}
	back := r.tickets.wayBack(r.ticket.ID)
	if back != nil {
		protocol.Redirect(r.client.Conn, *back)
	}
	return back != nil
}
