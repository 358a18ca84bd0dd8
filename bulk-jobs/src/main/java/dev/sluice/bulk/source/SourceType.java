package dev.sluice.bulk.source;

import dev.sluice.bulk.action.SourceRequest;
import java.util.List;

/** What a source's registration has made of its type. */
public interface SourceType {
    /** As {@link ItemSource#params}. */
    List<String> params();

    PageReader reader(SourceRequest request);
}
