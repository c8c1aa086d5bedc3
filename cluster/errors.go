package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// These are the causes of this package's errors, beside those of packages registry and save.
// Test for them with [errors.Is].
var (
	// ErrOffline is a broker that does not answer, or does not do what it is asked. Whatever
	// met it is being tried again.
	ErrOffline = broker.ErrOffline
	// ErrLeaseLost is a zone that has stopped without a last checkpoint, since another worker has taken it.
	ErrLeaseLost = journal.ErrLeaseLost
	// ErrBadMessage is something from the broker that could not be used.
	ErrBadMessage = broker.ErrBadMessage
	// ErrRefused is a handover that a zone did not take. The error also wraps the reason.
	ErrRefused = errors.New("refused")
	// ErrNoZone is a zone that is not in Config.Zones.
	ErrNoZone = errors.New("no such zone")
	// ErrNotHere is a zone that is not running on this worker just now.
	ErrNotHere = errors.New("the zone is not running on this worker")
	// ErrRemote is an entity that is only a mirror of another zone's.
	ErrRemote = errors.New("it belongs to another zone")
	// ErrNoEntity is an entity that no zone has.
	ErrNoEntity = errors.New("no zone has the entity")
	// ErrTooLarge is a handover or a message that does not fit in one of the broker's messages.
	ErrTooLarge = errors.New("too large")
)

// causes lists the reasons for a refusal. It is indexed by a stored number, so new ones go last.
var causes = []error{
	nil, registry.ErrFull, registry.ErrExists, save.ErrUnknownType, save.ErrNewer, save.ErrIncompatible, ErrNoEntity,
}

func refusalOf(zone string, err error) journal.Refusal {
	cause := slices.IndexFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
	text := err.Error()
	return journal.Refusal{Zone: zone, Cause: uint8(max(cause, 0)), Text: strings.ToValidUTF8(text[:min(len(text), journal.MaxText)], "")}
}

// A refusalError is the error that another zone met.
type refusalError journal.Refusal

func (e refusalError) Error() string { return e.Text }

func (e refusalError) Unwrap() error {
	if int(e.Cause) < len(causes) {
		return causes[e.Cause]
	}
	return nil
}

// A fullError is a registry.ErrFull that is not about a World.
type fullError string

func (e fullError) Error() string { return string(e) }

func (fullError) Unwrap() error { return registry.ErrFull }

func full(format string, args ...any) error { return fullError(fmt.Sprintf(format, args...)) }

var errPanic = errors.New("panic")

// guard turns a panic in the game's code into an error. Otherwise one bad message would kill
// each worker in turn, as it took the zone over.
func guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v", errPanic, p)
		}
	}()
	return f()
}

func failed(op string, err error) error {
	if err != nil {
		return fmt.Errorf("cluster: %s: %w", op, err)
	}
	return nil
}
