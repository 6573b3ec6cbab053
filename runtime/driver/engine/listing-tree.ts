// A save that replaces partitions must know from which listings of files its records come. The plan cannot tell, since
// a checkpoint cuts its lineage, and a query leaves out the folders that it prunes.
import type { InputListing } from '../../shared/file-systems/list-inputs.js';

/** A recipe points to its parents' trees and does not copy them, so a long lineage stays cheap. */
export type ListingTree = InputListing | readonly ListingTree[];

export function joinListings(trees: (ListingTree | undefined)[]): ListingTree | undefined {
  const distinct = [...new Set(trees)].filter((tree) => tree !== undefined);
  return distinct.length > 1 ? distinct : distinct[0];
}

export function listingsIn(root: ListingTree | undefined): InputListing[] {
  const listings: InputListing[] = [];
  const trees = new Set(root ? [root] : []);
  for (const tree of trees) {
    if ('files' in tree) listings.push(tree);
    else for (const branch of tree) trees.add(branch);
  }
  return listings;
}
