package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/types"
)

// addEqualityDeletes returns a group for each set of keys, and has the view's sources give what they are matched by.
func (v *view) addEqualityDeletes(ctx context.Context) (groups []table.Deletes, _ error) {
	d := v.deletes
	d.isJoined = len(d.equality) > 0
	d.partitions = map[string]int{}
	alike := map[string][]*file{}
	for _, f := range d.equality {
		if err := v.addKeys(f); err != nil {
			return nil, err
		}
		d.partitions[f.partitionKey] = cmp.Or(d.partitions[f.partitionKey], len(d.partitions)+1)
		kind := fmt.Sprint(f.equalityIDs, f.spec.isUnpartitioned())
		alike[kind] = append(alike[kind], f)
	}
	for _, kind := range slices.Sorted(maps.Keys(alike)) {
		files := alike[kind]
		set, err := v.newFileSet(files)
		if err != nil {
			return nil, err
		}
		group := table.Deletes{IsPartitioned: !files[0].spec.isUnpartitioned()}
		for _, id := range files[0].equalityIDs {
			group.Keys = append(group.Keys, namesOf(v.root.pathTo(id)))
		}
		group.Source, err = v.source(ctx, set, set, v.identity()+kind)
		if err != nil {
			return nil, err
		}
		group.Source.Spec.Name = "iceberg deletes of " + v.shownName
		groups = append(groups, group)
	}
	return groups, nil
}

// addKeys gives the view a further column for each key of some deletes that has been dropped.
func (v *view) addKeys(deleting *file) error {
	if len(deleting.equalityIDs) == 0 {
		return errDamaged.Errorf("the deletes in %s have no keys", deleting.path)
	}
	for _, id := range deleting.equalityIDs {
		if v.root.find(id) != nil {
			continue
		}
		earlier := v.schemaHaving(id)
		if earlier == nil || len(earlier.root.pathTo(id)) > 1 {
			return errFeature.Errorf("the deletes in %s go by the field %d, which is in no schema, or was dropped from a struct",
				deleting.path, id)
		}
		key := *earlier.root.find(id)
		key.name = fmt.Sprint("_flint_field_", id)
		root := &field{fields: append(slices.Clip(v.root.fields), &key)}
		root.typ = types.Struct(columnsOf(root.fields)...)
		v.root = root
	}
	return nil
}
