// Study files and sheets that several tests use.

export const STUDY = `# A reaction.
parameters = [
  { name = "heat", type = "real", low = 20, high = 90 }, # the bath's limits
  { name = "solvent", type = "categorical", values = ["water", "ethanol", "THF"] },
]
objectives = [{ name = "yield", goal = "maximize" }]
`;

export const PURITY = `constraints = [{ name = "purity", min = 95 }]\n`;

export function csv(header, rows) {
  return [header, ...rows.map((row) => row.join(","))].join("\n") + "\n";
}

/** Every sequence of four sites, with some residues at each. */
export function library(residues) {
  const extend = (rows) => rows.flatMap((row) => [...residues].map((it) => [...row, it]));
  return extend(extend(extend(extend([[]]))));
}

/** A fitness to which each site adds. */
export function fitness(sequence) {
  return sequence.reduce((sum, it, site) => sum + ((it.charCodeAt(0) * (site + 3)) % 7), 0);
}
