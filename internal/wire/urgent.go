package wire

// Urgent reports whether a client's envelope is worth answering before the next tick: it holds a message, a goodbye,
// or a receipt that lists missing snapshots. It decodes nothing.
func Urgent(envelope []byte) bool {
	const receipt, message, goodbye, missingIDs = 4, 6, 8, 3 // field numbers, which never change
	for r := (reader{rest: envelope}); r.next(); {
		switch r.tag >> 3 {
		case message, goodbye:
			return true
		case receipt:
			for inner := (reader{rest: r.data}); inner.next(); {
				if inner.tag>>3 == missingIDs {
					return true
				}
			}
		}
	}
	return false
}
