# run.sh builds the model with flags of its own. This only holds it to the project's warnings.
add_library(placement_model OBJECT model.c)
target_link_libraries(placement_model PRIVATE tare_flags)
