package dev.sluice.core.config;

import static java.util.Objects.requireNonNullElse;

/** The release that this jar is. */
public final class Release {
    /** From the jar's manifest, so classes that run outside a jar have none. */
    public static final String VERSION =
            requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "unknown");

    private Release() {}
}
