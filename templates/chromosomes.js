// Draws one chromosome at the page's own width, so that its labels keep their size. Positions are in kb.
{
  const figure = document.querySelector(".chromosomes");
  const chromosomes = JSON.parse(figure.querySelector("script").textContent);
  const [picker, readout, holder] = ["nav", "output", ".plot"].map((selector) => figure.querySelector(selector));
  const COLOURS = { gain: "#c8421b", amplified: "#c8421b", loss: "#0072b2", deleted: "#0072b2" };
  const STAINS = { gneg: "#fff", gpos25: "#ccc", gpos50: "#999", gpos75: "#666", gpos100: "#333", acen: "#b55" };
  const [LEFT, RIGHT, ROW, PLOT, LABEL_ROWS] = [52, 10, 14, 220, 4];
  const isExtreme = ([, , status]) => status === "amplified" || status === "deleted";
  const megabases = (kb) => Number((kb / 1000).toFixed(2));
  let shown = chromosomes.find((chromosome) => chromosome.genes.some(isExtreme)) ?? chromosomes[0];

  const add = (parent, tag, attributes, text = "") => {
    const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return node;
  };

  const unpack = (packed) => {
    const bins = [];
    for (let at = 0, end = 0; at < packed.length; at += 3) {
      const start = end + packed[at];
      end = start + packed[at + 1];
      bins.push({ start, end, middle: (start + end) / 2, log2: packed[at + 2] / 1000 });
    }
    return bins;
  };

  // Each label takes the first row with room. Amplified and deleted genes choose first.
  const drawGenes = (svg, x, width, bottom) => {
    const taken = Array.from({ length: LABEL_ROWS }, () => []);
    for (const gene of shown.genes.toSorted((a, b) => isExtreme(b) - isExtreme(a))) {
      const [[start, end], name, status] = gene;
      const [at, half] = [x((start + end) / 2), 4 * name.length + 3];
      const middle = Math.min(Math.max(at, half), width - half);
      const row = taken.findIndex((spans) => spans.every(([other, reach]) => Math.abs(other - middle) > half + reach));
      if (row < 0) continue;
      taken[row].push([middle, half]);
      const [y, colour] = [(LABEL_ROWS - row) * ROW - 3, COLOURS[status] ?? "#59626e"];
      add(svg, "path", { d: `M${at} ${y + 2}V${bottom}`, stroke: colour, "stroke-opacity": 0.3 });
      add(svg, "text", { x: middle, y, fill: colour, "font-weight": isExtreme(gene) ? "bold" : "normal", class: "gene" }, name);
    }
  };

  const drawBands = (svg, x, top) => {
    for (const [[start, end], name, stain] of shown.bands) {
      const width = x(end) - x(start);
      add(svg, "rect", { x: x(start), y: top, width, height: 12, fill: STAINS[stain] ?? "#dde", stroke: "#59626e", "stroke-width": 0.4, class: "band" });
      if (width > 6.5 * name.length) add(svg, "text", { x: x((start + end) / 2), y: top + 25 }, name);
    }
  };

  const describe = (bin) => {
    const holds = ([[start, end]]) => start <= bin.middle && bin.middle < end;
    const [band, call] = [shown.bands.find(holds), shown.segments.find(holds)?.[2]];
    const genes = shown.genes.filter(([[start, end]]) => start < bin.end && bin.start < end);
    return [
      `chr${shown.name}:${megabases(bin.start)}\u2013${megabases(bin.end)} Mb${band ? ` (${band[1]})` : ""}`,
      `log\u2082 ratio ${bin.log2.toFixed(3)}`,
      call && call[1] !== "undetermined" && `segment at ${call[0]} ${call[0] === 1 ? "copy" : "copies"}, ${call[1]}`,
      ...genes.map(([, name, status]) => `${name} ${status.replace("_", " ")}`),
    ].filter(Boolean).join("; ");
  };

  const draw = () => {
    const [bins, width] = [unpack(shown.bins), holder.clientWidth];
    const [top, bottom] = [LABEL_ROWS * ROW + 4, LABEL_ROWS * ROW + 4 + PLOT];
    const low = Math.max(bins.reduce((least, bin) => Math.min(least, bin.log2), -0.15), -3) * 1.08;
    const high = bins.reduce((most, bin) => Math.max(most, bin.log2), 0.15) * 1.08;
    const x = (kb) => LEFT + (kb / shown.length) * (width - LEFT - RIGHT);
    const y = (log2) => top + ((high - Math.max(log2, low)) / (high - low)) * PLOT;
    holder.replaceChildren();
    const svg = add(holder, "svg", { width, height: bottom + 52, role: "img", "aria-label": `Chromosome ${shown.name}`, "font-size": 11, "text-anchor": "middle" });

    const step = [0.05, 0.1, 0.25, 0.5, 1, 2].find((size) => (high - low) / size < 8) ?? 4;
    for (let tick = Math.ceil(low / step); tick * step <= high; tick++) {
      add(svg, "path", { d: `M${LEFT} ${y(tick * step)}H${width - RIGHT}`, stroke: tick ? "#eceef1" : "#8a9099" });
      add(svg, "text", { x: LEFT - 5, y: y(tick * step) + 4, "text-anchor": "end" }, Number((tick * step).toFixed(2)));
    }
    add(svg, "text", { transform: `translate(11 ${top + PLOT / 2}) rotate(-90)` }, "Log\u2082 ratio");
    const spacing = [10, 20, 50, 100].find((size) => x(size * 1000) - LEFT > 60) ?? 200;
    for (let at = 0; at * 1000 < shown.length - 3000; at += spacing) add(svg, "text", { x: x(at * 1000), y: bottom + 47 }, `${at} Mb`);
    drawGenes(svg, x, width, bottom);
    drawBands(svg, x, bottom + 4);
    const dots = bins.map((bin) => `M${x(bin.middle).toFixed(1)} ${y(bin.log2).toFixed(1)}h0`).join("");
    add(svg, "path", { d: dots, stroke: "#76808d", "stroke-width": bins.length > 600 ? 2.2 : 4, "stroke-linecap": "round" });
    for (const [[start, end], log2, call] of shown.segments) {
      add(svg, "path", { d: `M${x(start)} ${y(log2)}H${x(end)}`, stroke: COLOURS[call?.[1]] ?? "#1c2430", "stroke-width": 2.5, "stroke-linecap": "square" });
    }

    const ring = add(svg, "circle", { r: 0, fill: "none", stroke: "#1c2430", "stroke-width": 1.5 });
    svg.addEventListener("pointermove", (event) => {
      const box = svg.getBoundingClientRect();
      const distance = (bin) => Math.hypot(x(bin.middle) - event.clientX + box.left, (y(bin.log2) - event.clientY + box.top) / 3);
      const nearest = bins.reduce((best, bin) => (distance(bin) < distance(best) ? bin : best));
      for (const [name, value] of [["cx", x(nearest.middle)], ["cy", y(nearest.log2)], ["r", 5]]) ring.setAttribute(name, value);
      readout.value = describe(nearest);
    });
    svg.setAttribute("viewBox", `0 0 ${width} ${bottom + 52}`);
    readout.value = "Point at a bin for its values.";
    chromosomes.forEach((chromosome, at) => (picker.children[at].ariaPressed = String(chromosome === shown)));
  };

  for (const chromosome of chromosomes) {
    const button = Object.assign(document.createElement("button"), { textContent: chromosome.name });
    button.addEventListener("click", () => { shown = chromosome; draw(); });
    picker.append(button);
  }
  if (shown) {
    draw();
    addEventListener("resize", draw);
  }
}
