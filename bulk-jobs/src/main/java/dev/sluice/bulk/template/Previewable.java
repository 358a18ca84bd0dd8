package dev.sluice.bulk.template;

import dev.sluice.bulk.action.ActionCall;
import tools.jackson.databind.JsonNode;

/** An action that can show what it would send. */
public interface Previewable {
    /** It sends nothing, and shows no credentials. */
    JsonNode preview(ActionCall call);
}
