package mcpserver

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// The images are files, and not encoded afresh, so that their bytes do not change with the Go release.
var (
	//go:embed stock/square.png
	stockPNG []byte
	//go:embed stock/square.jpeg
	stockJPEG []byte
	//go:embed stock/square.gif
	stockGIF []byte
	//go:embed stock/dot.webp
	stockWebP []byte
)

// stockImage returns a small image with a comment in it, so that each image of a run has bytes of its own.
// A media type that it does not know gets a PNG.
func stockImage(mediaType, comment string) []byte {
	text := []byte(comment)
	switch mediaType {
	case "image/jpeg":
		return slices.Concat(stockJPEG[:2], []byte{0xff, 0xfe, 0, byte(len(text) + 3), ' '}, text, stockJPEG[2:])
	case "image/gif":
		trailer := len(stockGIF) - 1
		return slices.Concat(stockGIF[:trailer], []byte{0x21, 0xfe, byte(len(text) + 1), ' '}, text, []byte{0}, stockGIF[trailer:])
	case "image/webp":
		const riffHeader = 8
		return riffChunk("RIFF", stockWebP[riffHeader:], riffChunk("note", text))
	case "image/svg+xml":
		return []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"><desc>` + comment +
			`</desc><rect width="32" height="32" fill="#1e5ac8"/></svg>`)
	}
	const endChunk = 12
	chunk, end := slices.Concat([]byte("tEXtComment\x00"), text), len(stockPNG)-endChunk
	return slices.Concat(stockPNG[:end], binary.BigEndian.AppendUint32(nil, uint32(len(chunk)-4)), chunk,
		binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(chunk)), stockPNG[end:])
}

// stockSound returns 10 ms of silence as a WAV file with a comment in it.
func stockSound(comment string) []byte {
	// PCM, one channel, 8000 samples and bytes a second, one byte a frame, eight bits a sample.
	format := []byte{1, 0, 1, 0, 0x40, 0x1f, 0, 0, 0x40, 0x1f, 0, 0, 1, 0, 8, 0}
	return riffChunk("RIFF", []byte("WAVE"), riffChunk("fmt ", format),
		riffChunk("data", bytes.Repeat([]byte{0x80}, 80)), riffChunk("note", []byte(comment)))
}

func riffChunk(name string, parts ...[]byte) []byte {
	data := slices.Concat(parts...)
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(name), uint32(len(data))), data, make([]byte, len(data)%2))
}
