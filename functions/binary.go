package functions

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func binaryScalars() []Scalar {
	const blob, text = vector.Blob, vector.Varchar
	toBase64 := buildEachText(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		return base64.StdEncoding.AppendEncode(dst, args[0].Text(i)), nil
	})
	return []Scalar{{
		Doc:  Doc{Name: "encode", Signature: "encode(text)", Help: "The bytes of a text, as a BLOB.", Example: "encode('é')", Result: `\xC3\xA9`},
		Bind: takes(blob, copyFirstArgument, text),
	}, {
		Doc: Doc{
			Name: "decode", Signature: "decode(blob [, mode])",
			Help:    "The text that a BLOB holds. A byte that is not UTF-8 is an error, unless the mode is `'replace'`, which puts `?` for it, or `'ignore'`.",
			Example: `decode('\xC3\xA9'::BLOB)`, Result: "é",
		},
		Bind: optionalLast(1, text, stateless(buildEachText(appendDecoded)), blob, text),
	}, {
		Doc:  Doc{Name: "hex", Aliases: []string{"to_hex"}, Signature: "hex(x)", Help: "An integer, or the bytes of a BLOB or text, in hexadecimal.", Example: "hex('Az')", Result: "417A"},
		Bind: digitBits(4).bindWrite(),
	}, {
		Doc:  Doc{Name: "unhex", Aliases: []string{"from_hex"}, Signature: "unhex(text)", Help: "The BLOB that hexadecimal digits spell.", Example: "unhex('41ff')", Result: `A\xFF`},
		Bind: takes(blob, buildEachText(digitBits(4).appendBytes), text),
	}, {
		Doc:  Doc{Name: "bin", Aliases: []string{"to_binary"}, Signature: "bin(x)", Help: "Like hex, but in binary.", Example: "bin(5)", Result: "101"},
		Bind: digitBits(1).bindWrite(),
	}, {
		Doc:  Doc{Name: "unbin", Aliases: []string{"from_binary"}, Signature: "unbin(text)", Help: "The BLOB that binary digits spell.", Example: "unbin('1000001')", Result: "A"},
		Bind: takes(blob, buildEachText(digitBits(1).appendBytes), text),
	}, {
		Doc:  Doc{Name: "base64", Aliases: []string{"to_base64"}, Signature: "base64(blob)", Help: "The bytes of a BLOB or text in Base64.", Example: "base64('A'::BLOB)", Result: "QQ=="},
		Bind: overloads(takes(text, toBase64, blob), ofText(takes(text, toBase64, text))),
	}, {
		Doc:  Doc{Name: "from_base64", Signature: "from_base64(text)", Help: "The BLOB that Base64 spells.", Example: "from_base64('QQ==')", Result: "A"},
		Bind: takes(blob, buildEachText(appendFromBase64), text),
	}, {
		Doc: Doc{
			Name: "uuid_extract_version", Signature: "uuid_extract_version(uuid)", Help: "The version of a UUID, such as 4 or 7.",
			Example: "uuid_extract_version('019482e4-1441-7aad-8127-eec99573b0a0')", Result: "7",
		},
		Bind: takesUUID(vector.BigInt, func(raw []byte) (int64, error) { return uuidVersion(raw), nil }),
	}, {
		Doc: Doc{
			Name: "uuid_extract_timestamp", Signature: "uuid_extract_timestamp(uuid)", Help: "The TIMESTAMPTZ at which a UUID of version 7 was made.",
			Example: "uuid_extract_timestamp('019482e4-1441-7aad-8127-eec99573b0a0')", Result: "2025-01-20 08:46:13.057+00",
		},
		Bind: takesUUID(vector.TimestampTZ, uuidTime),
	}}
}

// orBlobs lets a form that takes text take the bytes of BLOBs, if all its texts are BLOBs, and then give a kind.
func orBlobs(result vector.Kind, form binder) binder {
	return func(args []Arg) (Bound, error) {
		bound, err := form(args)
		params, blobs := slices.Clone(bound.Params), false
		for i, param := range params {
			switch kind := args[i].Type.Kind; {
			case param.Kind != vector.Varchar:
			case kind == vector.Blob || kind == vector.Null:
				params[i], blobs = vector.Blob.Type(), blobs || kind == vector.Blob
			default:
				return bound, err
			}
		}
		if blobs {
			bound.Params, bound.Result = params, result.Type()
		}
		return bound, err
	}
}

func appendDecoded(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	blob, mode := args[0].Text(i), "strict"
	if utf8.Valid(blob) {
		return append(dst, blob...), nil
	}
	if len(args) > 1 {
		mode = strings.ToLower(string(args[1].Text(i)))
	}
	if mode != "replace" && mode != "ignore" {
		return nil, fmt.Errorf("%s is not UTF-8; decode takes the mode 'replace' or 'ignore' for such bytes", showValue(args[0], i))
	}
	for len(blob) > 0 {
		r, size := utf8.DecodeRune(blob)
		if r != utf8.RuneError || size > 1 {
			dst = append(dst, blob[:size]...)
		} else if mode == "replace" {
			dst = append(dst, '?')
		}
		blob = blob[size:]
	}
	return dst, nil
}

func appendFromBase64(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	dst, err := base64.StdEncoding.AppendDecode(dst, args[0].Text(i))
	if err != nil {
		return nil, fmt.Errorf("%s is not Base64, which has letters, digits, + and /, padded with = to a multiple of four", showValue(args[0], i))
	}
	return dst, nil
}

// digitBits is the bits in a binary or hexadecimal digit.
type digitBits int

const upperDigits = "0123456789ABCDEF"

func (bits digitBits) bindWrite() binder {
	ofInteger := takes(vector.Varchar, buildEachText(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		var digits [64]byte
		at, mask := len(digits), uint64(1)<<bits-1
		for n := uint64(args[0].Ints[i]); n != 0 || at == len(digits); n >>= bits & 7 {
			at--
			digits[at] = upperDigits[n&mask&15]
		}
		return append(dst, digits[at:]...), nil
	}), vector.BigInt)
	ofBytes := orBlobs(vector.Varchar, bindTextToText(func(dst, text []byte) []byte {
		if bits == 4 {
			return appendHex(dst, text, 'A')
		}
		for _, b := range text {
			dst = binary.BigEndian.AppendUint64(dst, (uint64(b)*eachByte&0x8040201008040201+0x7F*eachByte)>>7&eachByte+'0'*eachByte)
		}
		return dst
	}))
	return func(args []Arg) (Bound, error) {
		if len(args) == 1 && args[0].Type.Kind.IsNumber() {
			return ofInteger(args)
		}
		return ofBytes(args)
	}
}

// digitValue returns 16 or more for a byte that is no hexadecimal digit. No branch depends on which digit it is.
func digitValue(b byte) int {
	isLetter := int(vector.Bit(b-'0' > 9))
	return int(b-'0')*(1-isLetter) + (int((b|0x20)-'a')+10)*isLetter
}

// appendBytes reads digits, of which the first byte may lack leading zeros.
func (bits digitBits) appendBytes(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	text, value := args[0].Text(i), 0
	dst = slices.Grow(dst, len(text)*int(bits)/8+1)
	if bits == 4 {
		if decoded, err := hex.AppendDecode(dst, text); err == nil {
			return decoded, nil
		}
	}
	for at, b := range text {
		digit := digitValue(b)
		if digit >= 1<<bits {
			return nil, fmt.Errorf("%s has a character that is no digit in base %d", showText(text), 1<<bits)
		}
		if value = value<<bits | digit; (len(text)-1-at)*int(bits)%8 == 0 {
			dst, value = append(dst, byte(value)), 0
		}
	}
	return dst, nil
}

// takesUUID also takes text, as which files mostly hold UUIDs.
func takesUUID(result vector.Kind, extract func(raw []byte) (int64, error)) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 1 || args[0].Type.Kind != vector.Varchar && !Accepts(vector.UUID, args[0]) {
			return Bound{}, ErrArguments
		}
		var raw []byte
		return Bound{Params: []vector.Type{vector.UUID.Type()}, Result: result.Type(), Kernel: func(args []*vector.Vector, out *vector.Vector) (err error) {
			for i := range out.Ints {
				raw = vector.AppendUUIDBytes(raw[:0], args[0].Text(i))
				if out.Ints[i], err = extract(raw); err != nil {
					return errorAt(i, "%s %v", showValue(args[0], i), err)
				}
			}
			return nil
		}}, nil
	}
}

func uuidVersion(raw []byte) int64 { return int64(raw[6] >> 4) }

func uuidTime(raw []byte) (int64, error) {
	instant := int64(binary.BigEndian.Uint64(raw)>>16) * 1000
	switch {
	case uuidVersion(raw) != 7:
		return 0, fmt.Errorf("is of version %d, and only version 7 has a timestamp", uuidVersion(raw))
	case !calendar.ValidTimestamp(instant):
		return 0, errors.New(beyondRange(vector.TimestampTZ.Type()))
	}
	return instant, nil
}

// appendHex writes two digits for each byte, four bytes at a time. ten is the digit after 9.
func appendHex(dst, data []byte, ten byte) []byte {
	end := len(dst) + 2*len(data)
	for ; len(data) > 0; data = data[min(4, len(data)):] {
		var word uint64
		if cap(data) >= 4 {
			word = uint64(binary.LittleEndian.Uint32(data[:4]))
		} else {
			for i, b := range data {
				word |= uint64(b) << (8 * i)
			}
		}
		word = (word | word<<16) & 0x0000FFFF0000FFFF
		word = (word | word<<8) & 0x00FF00FF00FF00FF
		word = (word>>4 | word<<8) & (0x0F * eachByte)
		letters := (word + 6*eachByte) >> 4 & eachByte
		dst = binary.LittleEndian.AppendUint64(dst, word+'0'*eachByte+letters*uint64(ten-'9'-1))
	}
	return dst[:end]
}
