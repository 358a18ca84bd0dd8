const EXTREMES = {
  uint8: [255],
  int8: [-128, 127],
  uint16: [2 ** 16 - 1],
  int16: [-(2 ** 15), 2 ** 15 - 1],
  uint32: [2 ** 32 - 1],
  int32: [-(2 ** 31), 2 ** 31 - 1],
  uint64: [2 ** 64],
  int64: [-(2 ** 63), 2 ** 63],
  float32: [-3.4028235e38, 3.4028235e38],
  float64: [-Number.MAX_VALUE, Number.MAX_VALUE],
};

const number = (value) => Number(value?.rawJSON ?? value);

/** Devices use the ends of a type's range to say that they have no reading. */
export function isAtExtreme({ type, bit, bits, scaleFactorAddress, scale = 1, offset = 0, latest }) {
  if (latest?.quality !== 'good' || (bit ?? bits ?? scaleFactorAddress) != null) return false;
  const raw = (number(latest.value) - number(offset)) / number(scale);
  return EXTREMES[type]?.some((extreme) => Math.abs(raw / extreme - 1) < 1e-12) ?? false;
}
