package bind

import (
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/parser"
)

// Views holds views by their names in lower case. It never changes, and a copy with another view shares most of its shards.
type Views struct {
	shards [viewShards]map[string]*parser.CreateView
}

const viewShards = 256

// Get returns a view, or nil. The Views may be nil.
func (v *Views) Get(name string) *parser.CreateView {
	if v == nil {
		return nil
	}
	return v.shards[xxhash.Sum64String(name)%viewShards][name]
}

// With returns a copy in which a name has a view, or none if that is nil.
func (v *Views) With(name string, view *parser.CreateView) *Views {
	changed := new(Views)
	if v != nil {
		*changed = *v
	}
	shard := &changed.shards[xxhash.Sum64String(name)%viewShards]
	if *shard = maps.Clone(*shard); *shard == nil {
		*shard = map[string]*parser.CreateView{}
	}
	if (*shard)[name] = view; view == nil {
		delete(*shard, name)
	}
	return changed
}

func (v *Views) names() (names []string) {
	for i := 0; v != nil && i < viewShards; i++ {
		for _, view := range v.shards[i] {
			names = append(names, view.Name)
		}
	}
	return names
}
