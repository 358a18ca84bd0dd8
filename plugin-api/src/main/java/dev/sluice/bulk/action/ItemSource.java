package dev.sluice.bulk.action;

import java.util.List;
import org.springframework.batch.infrastructure.item.ItemStreamReader;

/** A type of source, written in Java. Name it in {@code META-INF/services}, or declare it as a bean. */
public interface ItemSource {
    /** What a source's registration gives as its {@code type}. */
    String type();

    /** The names of the parameters that it takes. One that ends in {@code ?} may be left out. Sluice refuses any other. */
    List<String> params();

    /**
     * A new reader, which Sluice opens and closes. Each item must turn into a JSON object, as a map or a record does. After an
     * interruption, another reader is opened with what this one last put in its {@code ExecutionContext}.
     */
    ItemStreamReader<?> reader(SourceRequest request);
}
