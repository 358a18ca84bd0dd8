package com.example;

import dev.sluice.bulk.action.ItemSource;
import dev.sluice.bulk.action.SourceRequest;
import java.util.List;
import java.util.Map;
import org.springframework.batch.infrastructure.item.ItemStreamReader;
import org.springframework.batch.infrastructure.item.file.builder.FlatFileItemReaderBuilder;
import org.springframework.core.io.FileSystemResource;

/** Gives each line of the file that its {@code settings} name, through one of Spring Batch's own readers. */
public final class TextLines implements ItemSource {
    @Override
    public String type() {
        return "text-lines";
    }

    @Override
    public List<String> params() {
        return List.of();
    }

    @Override
    public ItemStreamReader<?> reader(SourceRequest request) {
        return new FlatFileItemReaderBuilder<Map<String, String>>()
                .name("lines")
                .resource(new FileSystemResource(
                        request.settings().required("file").asString()))
                .lineMapper((line, number) -> Map.of("text", line))
                .build();
    }
}
