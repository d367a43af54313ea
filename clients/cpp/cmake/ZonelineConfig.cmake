# Gives the target Zoneline::client: the C library, with the C and C++ headers.
# All is found from this file's own place, so the installed folder can move.

if(TARGET Zoneline::client)
  return()
endif()

get_filename_component(_zoneline "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(WIN32)
  set(_zoneline_library "${_zoneline}/bin/zoneline_c.dll")
elseif(APPLE)
  set(_zoneline_library "${_zoneline}/lib/libzoneline_c.dylib")
else()
  set(_zoneline_library "${_zoneline}/lib/libzoneline_c.so")
endif()

if(NOT EXISTS "${_zoneline_library}")
  set(Zoneline_FOUND FALSE)
  set(Zoneline_NOT_FOUND_MESSAGE "${_zoneline_library} is missing: is this package another system's?")
  return()
endif()

add_library(Zoneline::client SHARED IMPORTED)
set_target_properties(Zoneline::client PROPERTIES
  IMPORTED_LOCATION "${_zoneline_library}"
  INTERFACE_INCLUDE_DIRECTORIES "${_zoneline}/include")

# A project in C alone has no compiler to ask for it.
if(CMAKE_CXX_COMPILER_LOADED)
  set_property(TARGET Zoneline::client PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()

if(WIN32 AND EXISTS "${_zoneline}/lib/zoneline_c.dll.lib")
  set_property(TARGET Zoneline::client PROPERTY IMPORTED_IMPLIB "${_zoneline}/lib/zoneline_c.dll.lib")
elseif(WIN32)
  set_property(TARGET Zoneline::client PROPERTY IMPORTED_IMPLIB "${_zoneline}/lib/libzoneline_c.dll.a")
elseif(APPLE)
  set_property(TARGET Zoneline::client PROPERTY IMPORTED_SONAME "@rpath/libzoneline_c.dylib")
else()
  # Cargo gives it none, and a program that linked it by its path would keep that path.
  set_property(TARGET Zoneline::client PROPERTY IMPORTED_NO_SONAME TRUE)
endif()

unset(_zoneline)
unset(_zoneline_library)
