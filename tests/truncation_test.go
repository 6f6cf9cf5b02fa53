package tests

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql"
)

// putHadoopCRC writes the checksum file that Hadoop would leave beside some content.
func putHadoopCRC(t *testing.T, file, content string) {
	sums := []byte("crc\x00\x00\x00\x02\x00")
	for chunk := range slices.Chunk([]byte(content), 512) {
		sums = binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE(chunk))
	}
	putFile(t, path.Join(path.Dir(file), "."+path.Base(file)+".crc"), string(sums))
}

func wantReport(t *testing.T, script, want string) {
	t.Helper()
	if got := report(t, mrql.Options{}, script); !strings.Contains(got, want) {
		t.Errorf("%s: got %s, want %s", script, got, want)
	}
}

func TestHadoopsChecksumsShowACutBetweenRecords(t *testing.T) {
	t.Chdir(t.TempDir())
	mustPrint(t, Tuning{}, "SELECT range, range FROM range(200) INTO 'a.seq'; FROM range(70000) INTO 'a.avro' (compression => 'none'); SELECT range, range FROM range(1, 190) INTO 'b.seq'")
	const record, markSize = 24, 16
	files := readTree(t, ".")
	seq, avro := files["a.seq"], files["a.avro"]
	firstBlock := strings.LastIndex(avro[:len(avro)-1], avro[len(avro)-markSize:]) + markSize
	for _, c := range []struct{ name, content, want string }{
		{"a.seq", seq, "\n200\n"},
		{"a.seq", seq[:len(seq)-record], ".a.seq.crc"},
		{"a.seq", seq[:len(seq)-100*record], ".a.seq.crc"},
		{"a.seq", seq[:len(seq)-200*record], ".a.seq.crc"},
		{"a.seq", files["b.seq"], "\n189\n"}, // the checksums are of an earlier file
		{"a.avro", avro, "\n70000\n"},
		{"a.avro", avro[:firstBlock], ".a.avro.crc"},
	} {
		putHadoopCRC(t, c.name, files[c.name])
		putFile(t, c.name, c.content)
		wantReport(t, "SELECT COUNT(*) FROM '"+c.name+"'", c.want)
	}
}

func TestCountsShowADeltaLogThatLostLines(t *testing.T) {
	t.Chdir(t.TempDir())
	putDeltaTable(t)
	whole := readTree(t, ".")
	cut := func(version int) string { // without its last line
		text := whole[deltaCommit(version)]
		return text[:strings.LastIndex(text[:len(text)-1], "\n")+1]
	}
	checksum := func(version int) string { return strings.TrimSuffix(deltaCommit(version), "json") + "crc" }
	const last, metrics = "delta/_delta_log/_last_checkpoint", `{"commitInfo":{"operationMetrics":{"num_added_files":2,"num_removed_files":1}}}` + "\n" + `{"cdc":{}}` + "\n"
	checkpoint := strings.TrimSuffix(deltaCommit(0), "json") + "checkpoint.a-1.json"
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{checksum(1): `{"numFiles":3,"numDeletedRecordsOpt":2}`, checksum(0): "{", last: `{"version":0`}, "\n204\n"},
		{map[string]string{checksum(0): `{"numFiles":3}`, deltaCommit(0): cut(0)}, "it gives 2 data files, but 00000000000000000000.crc says 3"},
		{map[string]string{checksum(2): `{"numFiles":3,"tableSizeBytes":1}`}, "bytes of data"},
		{map[string]string{checksum(2): `{"numFiles":3,"numDeletedRecordsOpt":7}`}, "it gives 6 deleted rows"},
		{map[string]string{checkpoint: whole[deltaCommit(0)], last: `{"version":0,"numOfAddFiles":3}`}, "\n204\n"},
		{map[string]string{checkpoint: cut(0), last: `{"version":0,"numOfAddFiles":3}`}, "_last_checkpoint says 3"},
		{map[string]string{last: `{"version":10}`}, "_last_checkpoint names version 10"},
		{map[string]string{deltaCommit(2): metrics + whole[deltaCommit(2)]}, "\n204\n"},
		{map[string]string{deltaCommit(2): metrics + cut(2)}, "2.json': it is truncated"},
		{map[string]string{deltaCommit(3): `{"add":{"path":"1%20%25.parquet","size":9}}`}, "bytes, but the table's metadata says 9"},
		{map[string]string{deltaCommit(3): `{"add":{"path":"1%20%25.parquet","size":9,"stats":"{\"numRecords\":71}"}}`}, "it has 70 rows, but the table's metadata says 71"},
	} {
		for name, content := range c.files {
			putFile(t, name, content)
		}
		wantReport(t, "SELECT COUNT(*) FROM 'delta'", c.want)
		for name := range c.files {
			if noError(t, os.Remove(name)); whole[name] != "" {
				putFile(t, name, whole[name])
			}
		}
	}
	putHadoopCRC(t, deltaCommit(0), whole[deltaCommit(0)])
	wantReport(t, "SELECT COUNT(*) FROM 'delta'", "\n204\n")
	putFile(t, deltaCommit(0), cut(0))
	wantReport(t, "SELECT COUNT(*) FROM 'delta'", "0.json.crc")
}

func TestASummaryShowsAManifestListThatLostBlocks(t *testing.T) {
	t.Chdir(t.TempDir())
	putIcebergTable(t, "/old")
	const name = "iceberg/metadata/v1.metadata.json"
	metadata := readTree(t, ".")[name]
	for files, want := range map[[2]int]string{{3, 0}: "\n210\n", {1, 0}: "\n210\n", {4, 0}: "it leads to 3 data files", {3, 1}: "it leads to 0 delete files"} {
		summary := fmt.Sprintf(`"summary":{"total-data-files":"%d","total-delete-files":"%d"},"schema-id":1,"manifest-list"`, files[0], files[1])
		putFile(t, name, strings.Replace(metadata, `"schema-id":1,"manifest-list"`, summary, 1))
		wantReport(t, "SELECT COUNT(*) FROM read_iceberg('iceberg', version => 10)", want)
	}
}
