package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.TenantId;
import java.util.List;
import java.util.function.UnaryOperator;

/** Published in the transaction of a rename, for whatever else keeps patterns of this tenant. {@code move} gives a list's successor. */
public record PatternsMoved(TenantId tenant, UnaryOperator<List<PointPattern>> move) {}
