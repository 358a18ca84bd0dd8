package dev.sluice.bulk.catalog;

import java.util.Set;

/** Published in the transaction that saves an action which only these tenants may use, or that deletes it. */
public record ActionRestricted(String action, Set<String> tenants) {}
