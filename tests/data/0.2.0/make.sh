#!/usr/bin/env bash
# How these files were made, from simulated data: make.sh PATH_TO_CTFRAC_0.2.0
set -euo pipefail
ctfrac=$1
cd "$(dirname "$0")"

# A lab whose donors share a pattern of their own, from bin to bin and by chromosome.
"$ctfrac" simulate -o plain --name donor --fraction 0 --depth 1 -n 9 --bin-size 2.5Mb --seed 3
mkdir controls
for wig in plain/*.wig; do
    awk '/fixedStep/ { chrom++; print; next } { print int($1 * (1 + 0.04 * sin(NR * NR) + 0.015 * sin(chrom * chrom))) }' \
        "$wig" > "controls/${wig#plain/}"
done
mv controls/donor_9.wig donor.wig
"$ctfrac" fit-noise controls -o lab.noise
"$ctfrac" train tiny.toml -o tiny.model
"$ctfrac" panel --model tiny.model controls -o tiny.panel
"$ctfrac" estimate --model tiny.model --format tsv ../../../examples/plasma.wig donor.wig > tiny.tsv

# The shipped model takes this lab's pattern for tumour, so the panel's controls have half of it.
for wig in plain/donor_[1-8].wig; do
    paste "$wig" "controls/${wig#plain/}" | awk -F '\t' '{ print /fixedStep/ ? $1 : int(($1 + $2) / 2) }' > half
    mv half "$wig"
done
"$ctfrac" panel plain/donor_[1-8].wig -o lab.panel

"$ctfrac" train stopped.toml -o stopped.model &
until [ -e stopped.model.checkpoint ]; do sleep 0.002; done
kill -9 $!
gzip -9nf stopped.model.checkpoint
rm -r plain controls
