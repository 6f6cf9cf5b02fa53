package calendar

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestEveryZoneAgreesWithTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	if len(ZoneNames()) > firstFixedZone {
		t.Fatal("the database has more zones than there are numbers for")
	}
	for n, name := range ZoneNames() {
		zone := Zone(n)
		if n%testenv.Pick(7, 1) != 0 {
			continue
		}
		for _, years := range [][2]int{{1, 9999}, {1900, 2040}} {
			for range 40 {
				first, last := Days(years[0], 1, 2)*Day, Days(years[1], 1, 1)*Day
				at := time.UnixMicro(first + random.Int64N(last-first)).In(zone.Location())
				if start, _ := at.ZoneBounds(); !start.IsZero() && random.IntN(2) == 0 {
					at = start.Add(time.Duration(-random.IntN(2)) * time.Microsecond)
				}
				_, seconds := at.Zone()
				instant := at.UnixMicro()
				if got := zone.Offset(instant); got != int64(seconds)*Second {
					t.Fatalf("%s at %s has the offset %s", name, at, AppendOffset(nil, got))
				}
				if back := zone.Instant(zone.Local(instant)); back < instant || zone.Local(back) != zone.Local(instant) {
					t.Fatalf("%s at %s comes back as %s", name, at, time.UnixMicro(back).In(at.Location()))
				}
			}
		}
	}
}

func TestZonesIgnoreTheMachine(t *testing.T) {
	folder := t.TempDir()
	oneHourAhead := "TZif" + string(make([]byte, 32)) + "\x00\x00\x00\x01\x00\x00\x00\x02" + "\x00\x00\x0e\x10\x00\x00X\x00"
	if err := os.WriteFile(filepath.Join(folder, "Japan"), []byte(oneHourAhead), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ZONEINFO", folder)
	zone, _ := ZoneNamed([]byte("japan"))
	if _, seconds := time.Unix(0, 0).In(zone.load()).Zone(); seconds != 9*3600 {
		t.Errorf("Japan is %d seconds ahead", seconds)
	}
}

func TestZoneNames(t *testing.T) {
	for name, want := range map[string]string{
		"utc": "UTC", "GMT": "UTC", "EUROPE/berlin": "Europe/Berlin", "Etc/GMT+5": "Etc/GMT+5", "GMT+5": "UTC+05", "UTC-03:30": "UTC-03:30",
		"": "", "+01:00": "", "UTC+24": "", "CEST": "", "../etc/passwd": "", "Local": "",
	} {
		if zone, ok := ZoneNamed([]byte(name)); ok != (want != "") || ok && zone.String() != want {
			t.Errorf("%q is %s, %t, want %q", name, zone, ok, want)
		}
	}
}
