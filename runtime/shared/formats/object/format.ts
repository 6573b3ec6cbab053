// An object file is MAGIC, a version byte, a random marker, and blocks. A block is the marker, the length of its
// frames, that length inverted, their CRC-32 and the frames. An empty block ends the file. A task finds its first block
// by the marker.
export const MAGIC = Buffer.from('\x89BRZ', 'latin1');
export const FORMAT_VERSION = 1;
export const MARKER_BYTES = 16;
export const FILE_HEADER_BYTES = MAGIC.length + 1 + MARKER_BYTES;
export const BLOCK_HEADER_BYTES = MARKER_BYTES + 12;
