package bind

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Named holds things by their names in lower case. It never changes, and a copy with one more shares most of its shards. Nil is empty.
type Named[T any] struct {
	shards [shards]map[string]*T
}

const shards = 256

// Get returns what has a name, or nil.
func (n *Named[T]) Get(name string) *T {
	if n == nil {
		return nil
	}
	return n.shards[xxhash.Sum64String(name)%shards][name]
}

// With returns a copy in which a name has a value, or none if that is nil.
func (n *Named[T]) With(name string, value *T) *Named[T] {
	changed := new(Named[T])
	if n != nil {
		*changed = *n
	}
	shard := &changed.shards[xxhash.Sum64String(name)%shards]
	if *shard = maps.Clone(*shard); *shard == nil {
		*shard = map[string]*T{}
	}
	if (*shard)[name] = value; value == nil {
		delete(*shard, name)
	}
	return changed
}

// Names returns the names in order.
func (n *Named[T]) Names() (names []string) {
	for i := 0; n != nil && i < shards; i++ {
		names = slices.AppendSeq(names, maps.Keys(n.shards[i]))
	}
	slices.Sort(names)
	return names
}
