// Reads the blocks that explorer/packing.py wrote into the page.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
};

/** @param {Element} block */
async function inflate(block) {
  const text = atob(block.textContent ?? "");
  block.remove();
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {Uint8Array<ArrayBuffer>} planes The lowest byte of every value, then the next, and so on.
 * @param {keyof typeof ARRAYS} dtype
 */
function interleave(planes, dtype) {
  const size = ARRAYS[dtype].BYTES_PER_ELEMENT;
  if (size === 1) return planes;
  const bytes = new Uint8Array(planes.length);
  let read = 0;
  for (let rank = 0; rank < size; rank++) {
    for (let place = rank; place < bytes.length; place += size) bytes[place] = planes[read++];
  }
  return new ARRAYS[dtype](bytes.buffer);
}

const blocks = await Promise.all([...document.querySelectorAll('[type="application/zlib"]')].map(inflate));

/** @type {SampleDocument} */
export const sample = JSON.parse(new TextDecoder().decode(blocks[0]), (_, value) =>
  value?.dtype ? interleave(blocks[value.block], value.dtype) : value,
);
blocks.length = 0;
