package capture

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxLineBytes is far above any real line.
const maxLineBytes = 64 << 10

// Files replaces each directory with the captures in it, and lists no file twice.
func Files(paths []string) (files []string, err error) {
	seen := map[string]bool{}
	add := func(name string) {
		if full, _ := filepath.Abs(name); !seen[full] {
			seen[full] = true
			files = append(files, name)
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		found := false
		for _, e := range entries {
			if !e.IsDir() && strings.EqualFold(filepath.Ext(e.Name()), Extension) {
				add(filepath.Join(path, e.Name()))
				found = true
			}
		}
		if !found {
			return nil, fmt.Errorf("%s holds no capture: no name there ends in %s", path, Extension)
		}
	}
	return files, nil
}

// A source is one file that is being read.
type source struct {
	index   int
	name    string
	scanner *bufio.Scanner
	number  int
	line    Line
}

// nextText reads on to the next line that is not blank, and returns nil at the end.
func (s *source) nextText() []byte {
	for s.scanner.Scan() {
		s.number++
		if text := bytes.TrimSpace(bytes.TrimPrefix(s.scanner.Bytes(), []byte("\uFEFF"))); len(text) > 0 {
			return text
		}
	}
	return nil
}

// advance reads the next line, and reports whether there is one.
func (s *source) advance(warn func(string)) (bool, error) {
	text := s.nextText()
	if err := s.scanner.Err(); err != nil {
		return false, fmt.Errorf("%s:%d: not a line of a capture: %w", s.name, s.number+1, err)
	} else if text == nil {
		return false, nil
	}
	s.line = Line{}
	err := json.Unmarshal(text, &s.line)
	if err == nil && (s.line.Packet == "" || s.line.Direction == "" || s.line.Timestamp == 0) {
		err = errors.New("it needs a timestamp_unix_ms, a direction and a packet")
	}
	if err == nil {
		return true, nil
	}
	number := s.number
	unfinished := text[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(any)), io.ErrUnexpectedEOF)
	following := s.nextText()
	if unfinished && following == nil {
		warn(fmt.Sprintf("%s:%d: the last line was cut short, and is skipped", s.name, number))
		return false, nil
	}
	return false, fmt.Errorf("%s:%d: not a line of a capture: %w", s.name, number, err)
}
