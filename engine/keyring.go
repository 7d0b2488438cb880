package engine

// Keyring encrypts what must not be readable in the database.
type Keyring interface {
	// IDs names the keys, the preferred one first. A sealed value begins with its key's id, of five bytes.
	IDs() [][]byte
	Seal(key int, plaintext, context []byte) []byte
	Open(sealed, context []byte) ([]byte, error)
}
