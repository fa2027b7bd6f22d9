// Ground truth drawn over an image, in the image's own pixels.

/** A minutia's radius as a share of the image's width, so that marks look alike at every size. */
const RADIUS = 1 / 100;
/** The length of its direction line, and the size of a core or a delta, in radii. */
const [TAIL, SINGULAR] = [3.2, 2.2];

/** An SVG element that covers a sample's image. */
export function overlay({ truth, width, height }, mirrored) {
  const radius = width * RADIUS;
  const size = radius * SINGULAR;
  const ring = (r) => `M${r} 0A${r} ${r} 0 0 0 ${-r} 0A${r} ${r} 0 0 0 ${r} 0`;
  const tail = `M${radius} 0H${radius * TAIL}`;
  const shapes = {
    ending: ring(radius) + tail,
    bifurcation: `M${-radius} ${-radius}H${radius}V${radius}H${-radius}Z${tail}`,
    core: ring(size) + ring(size / 4),
    delta: `M0 ${-size * 1.2}L${size} ${size * 0.6}H${-size}Z`,
  };
  // Angles run counter-clockwise, and SVG's run clockwise.
  const mark = (kind, { x, y, angle = 0 }) =>
    svg("path", { class: kind, d: shapes[kind], transform: `translate(${x} ${y}) rotate(${-angle})` });

  // Positions count from the centre of the top left pixel.
  const viewBox = `-0.5 -0.5 ${width} ${height}`;
  const layer = svg("svg", { viewBox, class: mirrored ? "mirrored" : "", "aria-hidden": true });
  layer.append(
    ...truth.minutiae.map((minutia) => mark(minutia.kind, minutia)),
    ...truth.cores.map((core) => mark("core", core)),
    ...truth.deltas.map((delta) => mark("delta", delta)),
  );
  return layer;
}

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}
