package cases

var tiles = []string{"####", "#.é#", "#😀ÿ", ""}

func SameStringIndexes() (out []byte) {
	for y := range tiles {
		for x := range len(tiles[y]) {
			out = append(out, tiles[y][x])
		}
	}
	return out
}

func SameRangeOverString() (out []int) {
rows:
	for _, row := range tiles {
		for x, tile := range row {
			if tile == 'ÿ' {
				continue rows
			}
			out = append(out, x, int(tile))
		}
		for x := range row {
			out = append(out, x)
		}
		for range row {
			out = append(out, -1)
		}
	}
	return out
}

func SameStringsAsSlices() ([]byte, []rune, []byte, int) {
	bytes := []byte(tiles[1])
	bytes[0]++
	var room [3]byte
	copied := copy(room[:], tiles[2])
	return append(bytes, tiles[2]...), []rune(tiles[2]), room[:], copied
}

func PanicsPastAString() byte { return tiles[0][4] }

func RefusedStringSlice() string {
	return tiles[1][:3] // RefusedStringSlice: not sliced
}

func RefusedStringOfBytes() string {
	return string([]byte{0xff}) // RefusedStringOfBytes: made from numbers
}

func RefusedStringThatIsNotUTF8() string {
	return "\xff" // RefusedStringThatIsNotUTF8: not UTF-8
}
