//go:build !purego

package simd

import (
	"slices"
	"testing"
)

// The tests of this package run once more for each lesser instruction set.
func TestLesserProcessors(t *testing.T) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	for _, feature := range []*bool{&hasAVX512, &hasAVX2} {
		*feature = false
		for _, test := range []func(*testing.T){TestAnyOf, TestClassify, TestStringStops, TestPositions, TestBetween, TestDecimals, TestDates, TestNumbers} {
			test(t)
		}
	}
}

func TestDecimalsTakesPlainNumbers(t *testing.T) {
	if !hasAVX2 {
		t.Skip("the processor lacks AVX2")
	}
	data, spans := join("padding of one lane", "0.50", "-12.25", "1234567890123.00", "-0.01")
	if missed := Decimals(make([]int64, 4), nil, data, spans[1:], 2, '.'); len(missed) > 0 {
		t.Errorf("missed the rows %d", missed)
	}
}

func TestDatesTakesPlainDates(t *testing.T) {
	if !hasAVX2 {
		t.Skip("the processor lacks AVX2")
	}
	data, spans := join("1970-01-01", "0001-01-01", "9999-12-31", "2024-02-29", "2024-03-01", "1900-02-28", "2000-11-30", "2026-08-31", "padding of one lane")
	if missed := Dates(make([]int64, 8), nil, data, spans[:8]); !slices.Equal(missed, []int32{3}) {
		t.Errorf("missed the rows %d", missed)
	}
}
