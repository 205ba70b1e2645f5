package batchstore

import (
	"time"

	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

const (
	leaseHeld   = "held"
	leaseLapsed = "lapsed"
	// renewalsPerLease is how often the timer fires in the length of one lease.
	renewalsPerLease = 5
)

// leaseState is empty for a store that needs no lease.
func (s *Store) leaseState() string {
	switch {
	case s.spec.Lease == 0:
		return ""
	case time.Now().Before(s.leaseEnd):
		return leaseHeld
	}
	return leaseLapsed
}

// renewLease is the lease's timer. It waits for the loop like everything else, and cannot renew what has lapsed.
func (s *Store) renewLease() {
	for events.Sleep(s.life, s.spec.Lease/renewalsPerLease) && s.loop.enter(s.life) {
		if s.leaseState() == leaseHeld {
			s.leaseEnd = time.Now().Add(s.spec.Lease)
		}
		s.loop.leave()
	}
}

func (s *Store) takeLease() (any, error) {
	s.leaseEnd = time.Now().Add(s.spec.Lease)
	return s.status()
}
