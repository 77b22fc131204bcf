package state

// writeBlob packs a blob for a reader that holds base.
func (f *leaf) writeBlob(w *Writer, blob, base string) {
	w.text(blob)
}

// readBlob reads what writeBlob packed. If that is no value of the field, it fails the reader and returns base.
func (f *leaf) readBlob(r *Reader, base string) string {
	blob := r.text()
	if err := f.checkBlob(blob); err != nil {
		r.fail("field %s %v", f.path, err)
		return base
	}
	return blob
}

func (f *leaf) checkBlob(blob string) error {
	if f.blob.typ.Kind == String || blob == "" {
		return f.blob.checkString(blob)
	}
	return f.blob.Unmarshal([]byte(blob), nil)
}
