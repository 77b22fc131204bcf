package server

import (
	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/stats"
)

// CreateRoom opens a zone under a new room code, as for a matchmaker. Like any other, it closes once it has been empty
// for [tactus.Settings.CloseAfter].
func (s *Server) CreateRoom() (code string, err error) { return s.CreateRoomWith(tactus.ParamsValue{}) }

// CreateRoomWith is [Server.CreateRoom] for a room with parameters.
func (s *Server) CreateRoomWith(params tactus.ParamsValue) (code string, err error) {
	data := handle.Cast[protocol.Data](&params)
	if data.Err != nil {
		return "", data.Err
	}
	to := destination{Destination: zone.Destination{By: zone.ByServer, Params: data.JSON}, room: true}
	var z *zoneRunner
	why := s.placeHere(&to)
	if why == nil {
		z, _, why = s.open(to)
	}
	if why != nil {
		return "", &tactus.CloseError{Code: why.Code, Reason: why.Reason}
	}
	return z.name, nil
}

// Zones returns the readings of each of the game's open zones, by its name or room code.
func (s *Server) Zones() map[string]stats.Zone {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make(map[string]stats.Zone, len(s.zones))
	for name, z := range s.zones {
		if !s.gate.IsService(name) {
			all[name] = z.readings()
		}
	}
	return all
}

func (s *Server) find(name string) *zoneRunner {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.zones[name]
}

// findTyped is find for a name or a room code as a person typed it.
func (s *Server) findTyped(typed string) *zoneRunner {
	name, _ := admission.ParseName(typed)
	for _, candidate := range name.Candidates() {
		if z := s.find(candidate); z != nil && !s.gate.IsService(candidate) {
			return z
		}
	}
	return nil
}

// open returns the zone at a destination, and whether it had to be started. It returns neither a zone nor a refusal
// for one that must exist and does not.
func (s *Server) open(to destination) (z *zoneRunner, opened bool, why *wire.Goodbye) {
	defer func() {
		if !opened {
			to.release()
		}
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	z = s.zones[to.Name]
	switch {
	case z != nil:
		return z, false, nil
	case s.stopping.Err() != nil:
		s.stats.RefusedJoins++
		return nil, false, protocol.ShuttingDown()
	case to.MustExist:
		return nil, false, nil
	case !s.stuck.allows(to.Name):
		s.stats.RefusedZones++
		return nil, false, stuckGoodbye()
	case len(s.zones) >= s.options.Limits.Zones:
		s.stats.RefusedZones++
		return nil, false, protocol.Retryable(protocol.CodeFull, "the server is full: it takes %d zones", s.options.Limits.Zones)
	case s.perAddress.zones[to.Address] >= s.options.Limits.ZonesPerAddress:
		s.stats.RefusedAddressZones++
		return nil, false, protocol.Retryable(protocol.CodeLimit, "the server keeps %d zones open for one address", s.options.Limits.ZonesPerAddress)
	}
	for to.Name == "" || s.zones[to.Name] != nil {
		to.Name = newRoomCode()
	}
	z = s.newZone(to)
	s.zones[z.name] = z
	s.perAddress.zones.add(z.opener)
	s.stats.OpenedZones++
	s.watchZones()
	go z.run()
	return z, true, nil
}

// retire frees an ended zone's name and keeps its counters, in one step so that no total ever falls.
func (s *Server) retire(z *zoneRunner) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.zones, z.name)
	s.perAddress.zones.remove(z.opener)
	addZone(&s.stats.Zone, z.readings(), false)
	z.addKindBytes(s.endedKindBytes)
}
