package dev.sluice.core.wire;

/** A PUT with {@code dryRun=true} checks its body and answers as it would, but stores nothing. */
public final class DryRun {
    /** A reply shows no secret, so a dry run says in this header whether it would change one. */
    public static final String CHANGES_SECRETS = "Sluice-Changes-Secrets";

    private DryRun() {}
}
