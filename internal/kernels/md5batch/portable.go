//go:build !amd64 || purego

package md5batch

import (
	"crypto/md5"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

func sumsInLanes([][md5.Size]byte, *vector.Vector, *interrupt.Meter) bool { return false }
