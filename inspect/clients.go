package inspect

import (
	"net/url"
	"time"

	"github.com/muster/muster/internal/probe"
	"github.com/muster/muster/replicate"
)

type serverRow struct {
	Ticks   uint64      `json:"ticks"`
	Count   int         `json:"count"`
	Clients []clientRow `json:"clients"`
}

// A clientRow is a [replicate.Stats] under names that do not follow Go's.
type clientRow struct {
	Avatar      *ref              `json:"avatar,omitempty"`
	RoundTrip   float64           `json:"roundTrip"`
	Loss        float64           `json:"loss"`
	Silence     int               `json:"silence"`
	Entities    int               `json:"entities"`
	Waiting     int               `json:"waiting"`
	Inputs      int               `json:"inputs"`
	LastBytes   int               `json:"lastBytes"`
	Packets     uint64            `json:"packets"`
	Bytes       uint64            `json:"bytes"`
	BytesByType map[string]uint64 `json:"bytesByType"`
}

func readClients(params url.Values) (task, error) {
	from, err := position(params.Get("from"))
	return func(g *game, _ time.Time) (any, error) {
		rows := []serverRow{}
		if servers := probe.ServersOf.Find(g.core); servers != nil {
			for _, find := range servers.List {
				if s, open := find().(*replicate.Server); open {
					rows = append(rows, g.serverRow(s, from))
				}
			}
		}
		return rows, nil
	}, err
}

// serverRow lists a server's clients, oldest first, and skips some.
func (g *game) serverRow(s *replicate.Server, skip int) serverRow {
	row := serverRow{Ticks: s.Ticks(), Clients: []clientRow{}}
	for c := range s.Clients() {
		if row.Count++; row.Count <= skip || len(row.Clients) == pageSize {
			continue
		}
		stats := c.Stats()
		client := clientRow{
			RoundTrip: stats.RoundTrip, Loss: stats.Loss, Silence: stats.Silence, Entities: stats.Entities, Waiting: stats.Waiting,
			Inputs: stats.Inputs, LastBytes: stats.LastBytes, Packets: stats.Packets, Bytes: stats.Bytes, BytesByType: stats.BytesByType,
		}
		if avatar := c.Avatar(); !avatar.IsZero() {
			client.Avatar = new(g.ref(avatar))
		}
		row.Clients = append(row.Clients, client)
	}
	return row
}
