package journal

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/save"
)

// A zone keeps two checkpoints, and the journal since the older. Each Writer has one more
// object than that and uses them in turn, so it never overwrites one that is kept.
const (
	keptCheckpoints = 2
	slots           = keptCheckpoints + 1
)

// A Shelf is one Writer's checkpoints. It is for one goroutine at a time.
type Shelf struct {
	*Writer
	outbox *Outbox
	kept   []Checkpoint
	count  int
	epochs []uint64 // These earlier Writers may have left objects.
}

// NewShelf returns a Shelf that goes on from the checkpoint that has been loaded, if any.
func NewShelf(o *Outbox, h *History, loaded []Checkpoint) *Shelf {
	return &Shelf{Writer: o.writer, outbox: o, kept: loaded, epochs: h.epochs}
}

func (l *Log) object(epoch uint64, slot int) string {
	return fmt.Sprintf("%s.%d.%d", broker.Token(l.zone), epoch, slot)
}

// Put stores a save, and then drops what is no longer needed. The Checkpoint has its places in
// the journal. A zone's first save is stored twice, so that there is always one to fall back to.
func (s *Shelf) Put(ctx context.Context, c Checkpoint, data []byte) error {
	kept := s.kept
	for stored := false; !stored || len(kept) < keptCheckpoints; stored = true {
		c.Object = s.object(s.Epoch, s.count%slots)
		s.count++
		err := broker.RetryTransfer(ctx, s.report, "storing a checkpoint", len(data), func(ctx context.Context) error {
			if !s.leased() {
				return errLapsed
			}
			half := len(data) / 2
			info, err := s.objects.Put(ctx, jetstream.ObjectMeta{Name: c.Object},
				io.MultiReader(bytes.NewReader(data[:half]), stepReader{}, bytes.NewReader(data[half:])))
			if err == nil {
				c.Digest, c.Size = info.Digest, len(data)
			}
			return err
		})
		if err != nil {
			return err
		}
		kept = append([]Checkpoint{c}, kept...)
	}
	fault.At(fault.Uploaded)
	if err := s.outbox.record(ctx, kept[:keptCheckpoints]); err != nil {
		return err
	}
	s.kept = kept[:keptCheckpoints]
	fault.At(fault.Recorded)
	return nil
}

// A stepReader is empty, and marks the middle of an upload.
type stepReader struct{}

func (stepReader) Read([]byte) (int, error) {
	fault.At(fault.Uploading)
	return 0, io.EOF
}

// Trim drops the objects of earlier Writers, and the journal before the older checkpoint. It tries
// once. A Writer that has lost its lease drops only what its successor does not need either.
func (s *Shelf) Trim(ctx context.Context) error {
	for len(s.epochs) > 0 {
		epoch, isKept := s.epochs[0], false
		for slot := range slots {
			name := s.object(epoch, slot)
			if slices.ContainsFunc(s.kept, func(c Checkpoint) bool { return c.Object == name }) {
				isKept = true
			} else if _, err := s.objects.GetInfo(ctx, name); errors.Is(err, jetstream.ErrObjectNotFound) {
				continue
			} else if err := s.objects.Delete(ctx, name); err != nil {
				return err
			}
		}
		if isKept {
			break
		}
		s.epochs = s.epochs[1:]
	}
	oldest := s.kept[len(s.kept)-1]
	for topic, first := range map[broker.Topic]uint64{broker.Journal: oldest.From, broker.Inbox: oldest.Read + 1} {
		if first <= 1 { // To the server, 0 means everything.
			continue
		}
		if err := s.stream.Purge(ctx, jetstream.WithPurgeSubject(s.subject(topic)), jetstream.WithPurgeSequence(first)); err != nil {
			return err
		}
	}
	fault.At(fault.Trimmed)
	return nil
}

// Fetch returns the save of a checkpoint. It fails with save.ErrDamaged if that is missing or
// is not what was stored.
func (l *Log) Fetch(ctx context.Context, c Checkpoint) (data []byte, _ error) {
	doubts := 0
	err := broker.RetryTransfer(ctx, l.report, "fetching a checkpoint", c.Size, func(ctx context.Context) (err error) {
		data, err = l.fetch(ctx, c)
		if errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrDigestMismatch) || errors.Is(err, jetstream.ErrBadObjectMeta) {
			if doubts++; doubts == 6 { // Any replica may answer, and one may be behind.
				return broker.Final(fmt.Errorf("%w: %w", save.ErrDamaged, err))
			}
		}
		return err
	})
	return data, err
}

func (l *Log) fetch(ctx context.Context, c Checkpoint) ([]byte, error) {
	info, err := l.objects.GetInfo(ctx, c.Object)
	if err != nil {
		return nil, err
	} else if info.Digest != c.Digest {
		return nil, jetstream.ErrDigestMismatch
	}
	subject := l.chunkSubject(info.NUID)
	counts, err := l.countMessages(ctx, subject)
	if err != nil {
		return nil, err
	} else if counts[subject] != uint64(info.Chunks) { // A read would wait for them for good.
		return nil, fmt.Errorf("%w: it has %d of its %d chunks", jetstream.ErrObjectNotFound, counts[subject], info.Chunks)
	}
	return l.objects.GetBytes(ctx, c.Object)
}

func (s *Store) chunkSubject(id string) string {
	return "$O." + s.conn.Asset("checkpoints") + ".C." + id
}

func (s *Store) nameSubject(name string) string {
	return "$O." + s.conn.Asset("checkpoints") + ".M." + name
}

func (s *Store) countMessages(ctx context.Context, filter string) (map[string]uint64, error) {
	info, err := s.chunks.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// Sweep drops what is left of uploads that were cut short, and of objects that were deleted, some
// time ago. It tries once.
func (s *Store) Sweep(ctx context.Context, age time.Duration) error {
	counts, err := s.countMessages(ctx, s.chunkSubject("*"))
	if err != nil {
		return err
	}
	// The server's own list of names is used, since an object that a listing missed would be lost.
	names, err := s.countMessages(ctx, s.nameSubject("*"))
	if err != nil {
		return err
	}
	objects, err := s.objects.List(ctx, jetstream.ListObjectsShowDeleted())
	if err != nil && !errors.Is(err, jetstream.ErrNoObjectsFound) || len(objects) != len(names) {
		return err
	}
	for _, info := range objects {
		if !info.Deleted {
			delete(counts, s.chunkSubject(info.NUID))
		} else if time.Since(info.ModTime) >= age { // No Writer uses its name again.
			counts[s.nameSubject(base64.URLEncoding.EncodeToString([]byte(info.Name)))] = 1
		}
	}
	for subject := range counts {
		m, err := s.chunks.GetLastMsgForSubject(ctx, subject)
		if err == nil && time.Since(m.Time) >= age {
			err = s.chunks.Purge(ctx, jetstream.WithPurgeSubject(subject))
		}
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	return nil
}
