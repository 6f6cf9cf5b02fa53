package functions

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mrql/mrql/vector"
)

func urlScalars() []Scalar {
	const text = vector.Varchar
	return []Scalar{{
		Doc: Doc{
			Name: "parse_url", Signature: "parse_url(url, part [, key])",
			Help: "A part as it is written, or NULL if the URL has none: `'PROTOCOL'`, `'HOST'`, `'PORT'`, `'PATH'`, `'QUERY'`, `'REF'` (after `#`), `'FILE'` (path and query), " +
				"`'AUTHORITY'` or `'USERINFO'`. With `'QUERY'` and a key, that key's first value. As in Hive and Spark.",
			Example: "parse_url('https://example.com:8443/cart?id=7', 'HOST')", Result: "example.com",
		},
		Bind: optionalLast(2, text, newParseURL, text, text, text),
	}, {
		Doc: Doc{
			Name: "url_parameter", Signature: "url_parameter(url, name)",
			Help:    "The first value of a query parameter, with `+` and `%XX` decoded in it and in its name. It is empty for a name without a value, and NULL for one that is missing.",
			Example: "url_parameter('/search?q=caf%C3%A9+menu&page=2', 'q')", Result: "café menu",
		},
		Bind: prepares(text, newURLParameter, text, text),
	}, {
		Doc: Doc{
			Name: "url_parameters", Signature: "url_parameters(url)", Help: "The list of all query parameters, decoded, as structs of `name` and `value`. A name may come twice.",
			Example: "url_parameters('/search?tag=a&tag=b+c')", Result: `[{"name":"tag","value":"a"},{"name":"tag","value":"b c"}]`,
		},
		Bind: func(args []Arg) (Bound, error) {
			bound, err := takes(text, listURLParameters, text)(args)
			bound.Result = vector.ListType(vector.StructType(vector.Column{Name: "name", Type: text.Type()}, vector.Column{Name: "value", Type: text.Type()}))
			return bound, err
		},
	}}
}

type urlPart int

const (
	urlProtocol urlPart = iota
	urlHost
	urlPort
	urlPath
	urlQuery
	urlFragment
	urlFile
	urlAuthority
	urlUser
)

var urlPartNames = []string{"PROTOCOL", "HOST", "PORT", "PATH", "QUERY", "REF", "FILE", "AUTHORITY", "USERINFO"}

// cutURL finds a part as the pattern in appendix B of RFC 3986 does, which refuses no text. Package net/url
// refuses much of what clients send, such as a stray %, and allocates for each URL.
func cutURL(url []byte, part urlPart) (start, end int, ok bool) {
	if end = bytes.IndexByte(url, '#'); part == urlFragment {
		return end + 1, len(url), end >= 0
	} else if end >= 0 {
		url = url[:end]
	}
	query := bytes.IndexByte(url, '?')
	if part == urlQuery {
		return query + 1, len(url), query >= 0
	}
	fileEnd := len(url)
	if query >= 0 {
		url = url[:query]
	}
	for start < len(url) && (isLetterOrDigit(url[start]) || url[start] == '+' || url[start] == '-' || url[start] == '.') {
		start++
	}
	hasScheme := start > 0 && start < len(url) && url[start] == ':' && url[0] >= 'A'
	if part == urlProtocol {
		return 0, start, hasScheme
	}
	if start++; !hasScheme {
		start = 0
	}
	path := start
	if bytes.HasPrefix(url[start:], []byte("//")) {
		start, path = start+2, len(url)
		if slash := bytes.IndexByte(url[start:], '/'); slash >= 0 {
			path = start + slash
		}
	}
	switch part {
	case urlPath:
		return path, len(url), true
	case urlFile:
		return path, fileEnd, true
	}
	from, to, ok := cutAuthority(url[start:path], part)
	return start + from, start + to, ok
}

func cutAuthority(authority []byte, part urlPart) (start, end int, ok bool) {
	host := bytes.LastIndexByte(authority, '@') + 1
	colon := bytes.LastIndexByte(authority, ':')
	if colon < host || bytes.IndexByte(authority[colon:], ']') >= 0 { // that of an IPv6 address
		colon = len(authority)
	}
	switch part {
	case urlUser:
		return 0, host - 1, host > 0
	case urlHost:
		return host, colon, colon > host
	case urlPort:
		return colon + 1, len(authority), colon+1 < len(authority)
	}
	return 0, len(authority), len(authority) > 0
}

// eachParameter visits the name and the value of each query parameter, as places in the URL, until visit is done. The value of a bare name is empty and follows no =.
func eachParameter(url []byte, visit func(name, value vector.Span) (done bool)) {
	at, end, ok := cutURL(url, urlQuery)
	for ; ok && at < end; at++ {
		pair, _, _ := bytes.Cut(url[at:end], []byte("&"))
		name, value, _ := bytes.Cut(pair, []byte("="))
		start := uint32(at)
		if at += len(pair); len(pair) > 0 && visit(vector.Span{Start: start, End: start + uint32(len(name))}, vector.Span{Start: uint32(at - len(value)), End: uint32(at)}) {
			return
		}
	}
}

func newParseURL([]Arg) (Kernel, error) {
	var name []byte
	part := urlPart(-1)
	return func(args []*vector.Vector, out *vector.Vector) error {
		out.Borrow(args[0].Data)
		for i, span := range args[0].Spans {
			if written := args[1].Text(i); part < 0 || !bytes.Equal(written, name) {
				name, part = append(name[:0], written...), urlPart(slices.Index(urlPartNames, strings.ToUpper(string(written))))
			}
			if part < 0 {
				return errorAt(i, "%s is not a part of a URL: write one of '%s'", showValue(args[1], i), strings.Join(urlPartNames, "', '"))
			}
			url := args[0].Text(i)
			start, end, ok := cutURL(url, part)
			if len(args) == 3 {
				if ok = false; part != urlQuery {
					return errorAt(i, "parse_url takes a key only with 'QUERY'")
				}
				eachParameter(url, func(name, value vector.Span) bool {
					out.Meter().Spend(1)
					start, end, ok = int(value.Start), int(value.End), value.Start > name.End && bytes.Equal(url[name.Start:name.End], args[2].Text(i))
					return ok
				})
			}
			if out.Spans[i] = (vector.Span{Start: span.Start + uint32(start), End: span.Start + uint32(end)}); !ok {
				out.SetNull(i)
			}
		}
		return nil
	}, nil
}

// appendFormDecoded is appendURLDecoded for a query, in which + is a space.
func appendFormDecoded(dst, text []byte) []byte {
	for {
		piece, rest, more := bytes.Cut(text, []byte("+"))
		if dst = appendURLDecoded(dst, piece); !more {
			return dst
		}
		dst, text = append(dst, ' '), rest
	}
}

func newURLParameter([]Arg) (Kernel, error) {
	var decoded []byte
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range args[0].Spans {
			url, found := args[0].Text(i), false
			eachParameter(url, func(name, value vector.Span) bool {
				out.Meter().Spend(1)
				decoded = appendFormDecoded(decoded[:0], url[name.Start:name.End])
				if found = bytes.Equal(decoded, args[1].Text(i)); found {
					out.EndText(i, appendFormDecoded(out.Data, url[value.Start:value.End]))
				}
				return found
			})
			if !found {
				out.SetNull(i)
			}
		}
		return nil
	}, nil
}

func listURLParameters(args []*vector.Vector, out *vector.Vector) error {
	count := 0
	for i := range args[0].Spans {
		start := count
		eachParameter(args[0].Text(i), func(_, _ vector.Span) bool {
			count++
			return hasTooMany(out, count)
		})
		if out.Spans[i] = (vector.Span{Start: uint32(start), End: uint32(count)}); count > maxElements(out) {
			return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
		}
	}
	pairs := out.Elements()
	pairs.Reset(pairs.Type, count)
	names, values, next := pairs.Children[0], pairs.Children[1], 0
	for i := range args[0].Spans {
		url := args[0].Text(i)
		eachParameter(url, func(name, value vector.Span) bool {
			names.EndText(next, appendFormDecoded(names.Data, url[name.Start:name.End]))
			values.EndText(next, appendFormDecoded(values.Data, url[value.Start:value.End]))
			out.Meter().Spend(1)
			next++
			return false
		})
	}
	return nil
}
